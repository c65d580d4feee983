export class Notes {
  #byId = new Map();
  #lastId = 0;

  add(owner, text) {
    const note = { id: ++this.#lastId, owner, text };
    this.#byId.set(note.id, note);
    return note;
  }

  find(owner, id) {
    const note = this.#byId.get(id);
    return note?.owner === owner ? note : undefined;
  }

  list(owner) {
    return [...this.#byId.values()].filter((note) => note.owner === owner);
  }
}
