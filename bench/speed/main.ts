import { parseArgs } from "node:util";
import { huge } from "./huge.js";
import { interfaces } from "./interfaces.js";
import { PEER_FEEDS, type RacedFeed } from "./peer-feeds.js";
import { race } from "./race.js";
import { shapes } from "./shapes.js";
import { small } from "./small.js";

// Usage: npm run bench -- [feeds] [--lines 2000000] [--runs 3] [--shapes] [--small] [--interfaces] [--huge]

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    lines: { type: "string", default: "2000000" },
    runs: { type: "string", default: "3" },
    shapes: { type: "boolean" },
    small: { type: "boolean" },
    interfaces: { type: "boolean" },
    huge: { type: "boolean" },
  },
});
const [lines, runs] = [Number(values.lines), Number(values.runs)];
const feeds = Object.keys(PEER_FEEDS);
if (positionals.some((feed) => !feeds.includes(feed))) throw new Error(`the feeds are ${feeds.join(", ")}`);

if (values.shapes) shapes(lines, runs);
else if (values.interfaces) await interfaces(lines, runs);
else if (values.huge) await huge(lines);
else if (values.small) await small(runs);
else await race((positionals.length > 0 ? positionals : feeds) as RacedFeed[], lines, runs);
