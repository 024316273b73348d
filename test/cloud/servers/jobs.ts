import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

interface RunRequest {
  overrides: { containerOverrides: { env: { name: string; value: string }[] }[] };
}

/** Takes Cloud Run's `jobs.run`, and keeps each execution's variables. Running one is the caller's job. */
export class JobsServer {
  calls: string[] = [];
  executions: Record<string, string>[] = [];
  fault: () => number | undefined = () => undefined;
  private readonly server = createServer(async (request, response) => {
    const { overrides } = (await json(request)) as RunRequest;
    const job = /^\/v2\/projects\/[^/]+\/locations\/[^/]+\/jobs\/([^/]+):run$/.exec(request.url ?? "")?.[1];
    const refusal = job && request.method === "POST" ? this.fault() : 404;
    if (refusal) return void response.writeHead(refusal).end('{"error":{"message":"injected fault"}}');
    this.calls.push(job as string);
    this.executions.push(
      Object.fromEntries(overrides.containerOverrides[0].env.map(({ name, value }) => [name, value])),
    );
    response.end('{"name":"operations/1"}');
  });

  async start(): Promise<string> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return `127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }
}
