export class Calendar {
  #bookings = [];

  book(from, to) {
    if (from >= to) throw new RangeError("A booking must end after it starts.");
    this.#bookings.push({ from, to });
    return this.#bookings.length;
  }
}
