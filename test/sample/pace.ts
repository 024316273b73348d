import { below, logUniform, type Random } from "../../shared/sample/random.js";
import { DAY_MS } from "./plan.js";

const CELL_MS = 10_000;
const CELLS = DAY_MS / CELL_MS;
const HOUR = CELLS / 24;

/** How busy each ten seconds of a day are: five quiet hours, slow swells, and a dozen bursts that die away. */
function activity(random: Random, days: number): Float64Array {
  const quietFrom = below(random, CELLS);
  let swell = 0;
  let burst = 0;
  return Float64Array.from({ length: CELLS * days }, (_, cell) => {
    swell = 0.99 * swell + 0.25 * (random() - 0.5);
    burst = 0.85 * burst + (random() < 12 / CELLS ? logUniform(random, 10, 100) : 0);
    const isQuiet = (cell - quietFrom + CELLS) % CELLS < 5 * HOUR;
    return (isQuiet ? 0.2 : 1) * Math.exp(swell) * (1 + burst);
  });
}

/** The times of independent arrivals whose rate follows a day's activity. */
export class Pace {
  private readonly weights: Float64Array;
  private left: number;
  private cell = 0;
  /** How much of the cell's weight is used. */
  private used = 0;

  constructor(
    private readonly random: Random,
    days: number,
  ) {
    this.weights = activity(random, days);
    this.left = this.weights.reduce((sum, weight) => sum + weight);
  }

  /** The first of about this many arrivals that are still to come, in milliseconds from midnight. */
  next(arrivals: number): number {
    const { weights } = this;
    const step = this.left * (1 - this.random() ** (1 / Math.max(1, arrivals)));
    this.left -= step;
    this.used += step;
    while (this.used >= weights[this.cell] && this.cell < weights.length - 1) this.used -= weights[this.cell++];
    return Math.floor((this.cell + this.used / weights[this.cell]) * CELL_MS);
  }
}
