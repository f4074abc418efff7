export const products = [
  { id: "mug", name: "Morning mug", glaze: "Rust glaze, 350 ml", price: 24 },
  { id: "teapot", name: "Round teapot", glaze: "Pine glaze, 900 ml", price: 68 },
  { id: "vase", name: "Bud vase", glaze: "Honey glaze, 18 cm", price: 36 },
  { id: "bowl", name: "Nesting bowls", glaze: "Indigo glaze, set of two", price: 42 },
  { id: "planter", name: "Fluted planter", glaze: "Bare clay, with saucer", price: 32 },
  { id: "dripper", name: "Pour-over set", glaze: "Slate glaze, two cups", price: 54 },
];

export const discounts = new Map([["SAVE10", 0.1]]);

export const guides = {
  shipping: {
    title: "Shipping",
    summary: "Free on every order, packed without plastic.",
    text: "Orders leave the studio within two working days and arrive three to five days later. Shipping is free.",
  },
  returns: {
    title: "Returns",
    summary: "Thirty days to change your mind.",
    text: "Send anything back within 30 days for a refund. If a piece arrives broken, tell us in the chat and we replace it.",
  },
  care: {
    title: "Care",
    summary: "Safe in the dishwasher and microwave.",
    text: "Every glaze is safe for food, the dishwasher and the microwave. Let a cold piece warm up before you pour in boiling water.",
  },
};

export const sampleCart = { mug: 2, teapot: 1 };

export const sampleOrders = [
  { id: "A1042", daysAgo: 2, status: "Shipped", quantities: { bowl: 1, vase: 1 } },
  { id: "A1031", daysAgo: 9, status: "Payment failed", quantities: { planter: 2 } },
  { id: "A1017", daysAgo: 34, status: "Delivered", quantities: { dripper: 1 } },
];

export const sampleAccount = {
  address: { street: "14 Pottery Lane", city: "Bristol", postalCode: "BS1 4DJ", country: "United Kingdom" },
  newsletter: true,
  deleted: false,
};

export const countries = [
  "Australia",
  "Canada",
  "Denmark",
  "France",
  "Germany",
  "Ireland",
  "Japan",
  "Netherlands",
  "Norway",
  "Sweden",
  "United Kingdom",
  "United States",
];
