const LARGE = new Intl.NumberFormat(undefined, { minimumFractionDigits: 2, maximumFractionDigits: 2 });
const SMALL = new Intl.NumberFormat(undefined, { maximumSignificantDigits: 2 });

/** In the currency of the models' prices, which Pagehand is not told. A small cost is never rounded to zero. */
export function money(cost: number | null | undefined) {
  if (cost == null) return "unknown";
  return (cost > 0 && cost < 0.1 ? SMALL : LARGE).format(cost);
}
