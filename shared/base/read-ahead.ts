/** Starts a generator at once, and keeps it up to `depth` values ahead of its reader. */
export class ReadAhead<T> implements AsyncIterable<T> {
  private readonly queue: Promise<IteratorResult<T>>[] = [];

  constructor(
    private readonly source: AsyncGenerator<T>,
    depth: number,
  ) {
    while (this.queue.length < depth) this.request();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<T> {
    for (let next = await this.queue.shift(); next && !next.done; next = await this.queue.shift()) {
      this.request();
      yield next.value;
    }
  }

  async stop(): Promise<void> {
    await this.source.return(undefined);
  }

  private request(): void {
    const next = this.source.next();
    // An error is thrown to the reader when its turn comes.
    next.catch(() => {});
    this.queue.push(next);
  }
}
