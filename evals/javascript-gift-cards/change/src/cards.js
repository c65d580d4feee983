export function giftCards(db) {
  return {
    async redeem(code, cents) {
      if (!Number.isInteger(cents) || cents <= 0) return { ok: false, reason: "bad amount" };
      const { rows } = await db.query("SELECT balance FROM gift_cards WHERE code = $1", [code]);
      if (rows.length === 0) return { ok: false, reason: "declined" };

      const remaining = rows[0].balance - cents;
      if (remaining < 0) return { ok: false, reason: "declined" };

      await db.query("UPDATE gift_cards SET balance = $2 WHERE code = $1", [code, remaining]);
      return { ok: true, remaining };
    },
  };
}
