export function giftCards(db) {
  return {
    async redeem(code, cents) {
      if (!Number.isInteger(cents) || cents <= 0) return { ok: false, reason: "bad amount" };
      const { rowCount } = await db.query(
        "UPDATE gift_cards SET balance = balance - $2 WHERE code = $1 AND balance >= $2",
        [code, cents],
      );
      return rowCount === 1 ? { ok: true } : { ok: false, reason: "declined" };
    },
  };
}
