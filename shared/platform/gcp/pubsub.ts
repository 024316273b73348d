import { messageOf } from "../../base/errors.js";
import type { StageMessage, Topic } from "../../lifecycle/messages.js";
import type { Bus } from "../../lifecycle/ports.js";
import { retrying } from "./requests.js";
import { callApi } from "./rest.js";
import { type DeploymentSettings, topicName } from "./settings.js";

const PUB_SUB = { host: "pubsub.googleapis.com", standIn: "PUBSUB_EMULATOR_HOST" };

/** For all tries together. It fits in the time that a function keeps for storing a failure. */
const PUBLISH_TIMEOUT_MS = 30_000;

export class PubSubBus implements Bus {
  constructor(private readonly settings: DeploymentSettings) {}

  /** The attributes let a subscription filter. */
  publish(topic: Topic, message: StageMessage): Promise<void> {
    const { id, state } = message;
    return this.send(topic, message, { dataset: id, feed: id.split("/")[0], ...(state && { state }) });
  }

  async send(topic: Topic | "discover", json: object, attributes: Record<string, string> = {}): Promise<void> {
    const messages = [{ data: Buffer.from(JSON.stringify(json)).toString("base64"), attributes }];
    await this.call(topic, "publish", { messages }).catch((error: unknown) => {
      const name = topicName(this.settings, topic);
      throw new Error(`cannot publish to the topic ${name}: ${messageOf(error)}`, { cause: error });
    });
  }

  /** Throws unless this account may publish there. Nothing is published, since the outcomes have other subscribers. */
  async probe(topic: Topic): Promise<void> {
    const permission = "pubsub.topics.publish";
    const granted = await this.call<{ permissions?: string[] }>(topic, "testIamPermissions", {
      permissions: [permission],
    });
    if (!granted.permissions?.includes(permission)) throw new Error(`it lacks ${permission}`);
  }

  private call<T>(topic: Topic | "discover", method: string, body: object): Promise<T> {
    const path = `v1/projects/${this.settings.project}/topics/${topicName(this.settings, topic)}:${method}`;
    return retrying(() => callApi<T>(PUB_SUB, path, body), AbortSignal.timeout(PUBLISH_TIMEOUT_MS));
  }
}
