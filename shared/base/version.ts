/** A test holds this equal to the version in package.json. */
export const PRODUCT_VERSION = "0.4.1";
