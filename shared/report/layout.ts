/** Where pages are, from the report's folder. In a work store that folder is `reports/`, beside the JSON reports. */

export const REPORTS_FOLDER = "reports";
export const OVERVIEW = "index.html";

export const pageName = (id: string): string => `${id}/index.html`;

export const pageLink = (id: string): string => `./${pageName(id).split("/").map(encodeURIComponent).join("/")}`;

/** From a dataset's page to the report's folder. */
export const UP = "../../../";

/** By this, a page is known to be safe to replace. */
export const SIGNATURE = '<meta name="generator" content="tickgate">';

/** By this, an overview is known to hold every dataset, so that a filtered one never replaces it. */
export const WHOLE = '<meta name="tickgate-scope" content="all">';

/** Such as `feed-kalshi.index.html`, for `--feed kalshi`. */
export const filteredOverview = (filter: string): string =>
  `${filter
    .split(/[^\w]+/)
    .filter(Boolean)
    .join("-")}.${OVERVIEW}`;

export const isOwnPage = (text: string): boolean => text.includes(SIGNATURE);
