import { type GaxiosError, request } from "gaxios";
import { brokenConnection } from "./requests.js";
import { storageClient } from "./storage.js";

/** For the services of which one or two calls are needed. Their own clients would each take long to load. */

const TIMEOUT_MS = 30_000;

export interface Service {
  host: string;
  /** Names the variable that holds a stand-in's address. A stand-in is sent no credentials. */
  standIn: string;
}

/** A GET, or a POST of `data`, with the storage client's credentials. A refusal has the HTTP status as its `code`. */
export async function callApi<T>({ host, standIn }: Service, path: string, data?: object): Promise<T> {
  const local = process.env[standIn];
  const url = local ? `http://${local}/${path}` : `https://${host}/${path}`;
  const headers = local ? {} : await storageClient().authClient.getRequestHeaders(url);
  try {
    return (await request<T>({ url, method: data ? "POST" : "GET", headers, data, timeout: TIMEOUT_MS })).data;
  } catch (error) {
    // Not the error itself, which holds the request.
    const { status, message } = error as GaxiosError;
    throw status ? Object.assign(new Error(`${status} ${message}`), { code: status }) : brokenConnection(message);
  }
}
