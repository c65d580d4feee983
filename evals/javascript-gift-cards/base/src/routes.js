import { giftCards } from "./cards.js";

export function addRoutes(app, pool) {
  const cards = giftCards(pool);
  app.post("/gift-cards/:code/redeem", async (request, response) => {
    const result = await cards.redeem(request.params.code, request.body.cents);
    response.status(result.ok ? 200 : 422).json(result);
  });
}
