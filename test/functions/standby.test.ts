import { expect, it } from "vitest";
import { Hosts, without } from "../join/hosts.js";
import { DATE } from "../support/dataset.js";
import { tempFolder, writeInto } from "../support/folder.js";
import { tablesOf } from "./days.js";
import { CANONICAL, filesIn } from "./servers/cloud.js";
import { useFunctions } from "./use-functions.js";

const deployed = useFunctions();

it("a standby that comes late fills a deployment's day, with the bytes of a local run", async () => {
  const { cloud, platform, subscriptions } = deployed;
  const hosts = new Hosts();
  const config = JSON.stringify({ ...hosts.config, policy: { expect_daily: false } });
  await deployed.redeploy({ env: { TICKGATE_CONFIG: writeInto(tempFolder(), "tickgate.yaml", config) } });
  async function cycle() {
    cloud.upload(hosts.root);
    await subscriptions.tick().drain();
    await hosts.run();
    expect(tablesOf(cloud.storage.bucket(CANONICAL))).toEqual(tablesOf(filesIn(hosts.canonical)));
    expect(await platform.work.list("staging")).toEqual([]);
    const states = await platform.state.list({});
    return states.map(({ id, published_revision, judged }) => [id, published_revision, judged.usable.trades === 1]);
  }

  hosts.record("main", without(hosts.lines, 6, 6.1));
  expect(await cycle()).toEqual([[`kraken/main/${DATE}`, 1, false]]);
  hosts.record("spare", without(hosts.lines, 9, 9.1));
  expect(await cycle()).toEqual([[`kraken/main/${DATE}`, 2, true]]);
  expect(await hosts.select("distinct recording", "splices")).toEqual([{ recording: "spare" }]);
});
