// The steps that led to the present edits, so that each can be undone and redone.

class History {
  earlier = [];
  later = [];
  gesture = null; // such as a drag of a slider, whose many changes are one step

  constructor(edits) {
    this.present = edits;
  }

  note(edits, gesture = null) {
    if (sameEdits(edits, this.present)) return;
    if (!gesture || gesture !== this.gesture) this.earlier.push(this.present);
    this.present = edits;
    this.gesture = gesture;
    this.later = [];
  }

  endGesture() {
    if (this.gesture && sameEdits(this.earlier.at(-1), this.present)) this.earlier.pop(); // it came back to its start
    this.gesture = null;
  }

  undo() {
    return this.step(this.earlier, this.later);
  }

  redo() {
    return this.step(this.later, this.earlier);
  }

  step(from, to) {
    this.endGesture();
    if (from.length > 0) {
      to.push(this.present);
      this.present = from.pop();
    }
    return this.present;
  }
}
