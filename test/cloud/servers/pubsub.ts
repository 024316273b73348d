import { GrpcServer } from "./grpc.js";

export interface Published {
  /** The topic's full name, which is also the path that it is pushed to. */
  topic: string;
  messageId: string;
  data: Buffer;
  attributes?: Record<string, string>;
}

/** Takes what is published, and keeps it as a topic with retention does. Pushing it is the caller's job. */
export class PubSubServer extends GrpcServer {
  published: Published[] = [];
  isGranted = (_topic: string): boolean => true;

  start(): Promise<string> {
    this.serve("google-gax", "iam_service.json", "google.iam.v1.IAMPolicy", {
      TestIamPermissions: ({ resource, permissions }) => ({ permissions: this.isGranted(resource) ? permissions : [] }),
    });
    return this.listen("@google-cloud/pubsub", "protos.json", "google.pubsub.v1.Publisher", {
      Publish: ({ topic, messages }: { topic: string; messages: Pick<Published, "data" | "attributes">[] }) => ({
        messageIds: messages.map((message) => this.add({ ...message, topic }).messageId),
      }),
    });
  }

  add(message: Omit<Published, "messageId">): Published {
    const published = { ...message, messageId: String(this.published.length + 1) };
    this.published.push(published);
    return published;
  }

  /** The bodies on the topic whose name ends so. */
  on(topic: string) {
    return this.published
      .filter((sent) => sent.topic.endsWith(`-${topic}`))
      .map(({ data }) => JSON.parse(String(data)));
  }
}
