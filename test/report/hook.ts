import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export const SECRET = "T0-B0-s3cr3t";

/** A webhook on this machine, for one test. It keeps the posts that it answers with 200. */
export async function useHook() {
  const hook = { status: 200, url: "", posts: [], logins: [], take: () => hook.posts.splice(0) };
  const server = createServer(async (request, response) => {
    const body = await json(request);
    if (hook.status === 200) hook.posts.push(body);
    hook.logins.push(request.headers.authorization);
    response.writeHead(hook.status, { location: "/elsewhere" }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  hook.url = `http://127.0.0.1:${server.address().port}/${SECRET}`;
  return Object.assign(hook, { close });
}
