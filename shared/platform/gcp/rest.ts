import { storageClient } from "./storage.js";

const TIMEOUT_MS = 30_000;

export interface Service {
  host: string;
  /** Names the variable that holds a stand-in's address. A stand-in is sent no credentials. */
  standIn: string;
}

/** One call of a JSON API, with the storage client's credentials. An error has the HTTP status as its `code`. */
export async function callApi<T>({ host, standIn }: Service, path: string, body?: object): Promise<T> {
  const local = process.env[standIn];
  const url = local ? `http://${local}/${path}` : `https://${host}/${path}`;
  const headers = new Headers(local ? {} : await storageClient().authClient.getRequestHeaders(url));
  headers.set("content-type", "application/json");
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(url, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body), signal });
  if (response.ok) return (await response.json()) as T;
  const reason = (await response.text()).replace(/\s+/g, " ");
  throw Object.assign(new Error(`${response.status} ${reason}`), { code: response.status });
}
