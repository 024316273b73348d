import { MISFIT, OWN_LINE } from "../../../model/recorder.js";
import { isDigit, NEWLINE } from "../../json/tokens.js";
import { markAnswer } from "../answer.js";
import { defineRecorder, most } from "../define.js";
import { afterTime, frameAfterTime } from "../time-first.js";

/** A URL, and then `<->` for a connect, `<-` for what was sent or `->` for a REST answer. */
const NOTE = /^((?:wss?|https?):\/\/\S+) (<->|<-|->) /;
const HEADER = /^configuration: /;

/** cryptofeed before version 3 writes a file for each connection. */
export const cryptofeed = defineRecorder({
  name: "cryptofeed",
  recognises: ({ lines }) => most(lines, (line) => /^\d{10}\.\d+: /.test(line) || NOTE.test(line) || HEADER.test(line)),
  unwrap(bytes, start, line) {
    if (isDigit(bytes[start])) return frameAfterTime(bytes, start, line);
    const text = bytes.toString("latin1", start, bytes.indexOf(NEWLINE, start));
    const note = NOTE.exec(text);
    if (!note) return HEADER.test(text) ? OWN_LINE : MISFIT;
    const [{ length }, url, arrow] = note;
    const frame = afterTime(bytes, start + length, line);
    if (frame === MISFIT) return MISFIT;
    if (arrow === "->") {
      markAnswer(line, url);
      return frame;
    }
    line.isConnect = arrow === "<->";
    line.address = url;
    return OWN_LINE;
  },
});
