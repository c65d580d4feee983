export class Calendar {
  #bookings = [];

  book(from, to) {
    if (from >= to) throw new RangeError("A booking must end after it starts.");
    if (this.#bookings.some((other) => from < other.to && other.from < to)) {
      throw new Error("That time is taken.");
    }
    this.#bookings.push({ from, to });
    return this.#bookings.length;
  }
}
