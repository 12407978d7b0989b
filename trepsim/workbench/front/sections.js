// The pane of controls, in sections that fold. What is drawn is kept, so that a new form doesn't disturb it.

class Sections {
  element = h("div", { className: "sections" });
  kept = keeping();

  // `extra` is a host's own part, which goes after the sections that start open.
  constructor(bench, extra) {
    this.bench = bench;
    this.extra = extra;
  }

  forget() {
    this.kept = keeping();
  }

  update({ form, mistake }) {
    const elements = [];
    let group = "";
    for (const section of form.sections) {
      if (section.group && section.group !== group) elements.push(this.heading(section));
      group = section.group;
      elements.push(this.section(section, mistake));
    }
    const opening = form.sections.filter(section => section.is_open).length;
    if (this.extra) elements.splice(opening, 0, this.extra.element);
    arrange(this.element, elements);
  }

  heading({ group, note }) {
    return this.kept(["heading", group], () => h("div", {}, h("h3", {}, group), note && aside(note)));
  }

  section(section, mistake) {
    const { element, rows } = this.kept(["section", section.group, section.entry ?? section.title], () => {
      const rows = h("div");
      const footer = section.entry && this.bench.host.underEntry?.(section.entry, this.bench);
      const element = h("details", { open: section.is_open }, h("summary", {}, section.title), rows, footer);
      return { element, rows };
    });
    const drawn = section.controls.map(control => this.row(control, mistake));
    arrange(rows, drawn);
    return element;
  }

  row(control, mistake) {
    const { element, view, drawNotes } = this.kept([control.kind, control.key, control.text], () => {
      const view = CONTROLS[control.kind](control, this.bench);
      const notes = h("div");
      const element = h("div", { className: "row", "data-key": control.key }, view.element, notes);
      return { element, view, drawNotes: redrawing(notes, notesUnder) };
    });
    view.update(control);
    const { description, readers, is_idle, is_of_scenario } = control;
    const fault = mistake?.key === control.key && mistake.text;
    drawNotes({ description, readers, is_idle, is_of_scenario, fault });
    element.classList.toggle("changed", Object.hasOwn(this.bench.edits, control.key));
    return element;
  }

  // Open the section with a key's control, or with the first control under that key. Gives whether there is one.
  reveal(key) {
    const rows = [...this.element.querySelectorAll(".row")];
    const own = rows.findLast(row => row.dataset.key === key);
    const row = own ?? rows.find(row => row.dataset.key.startsWith(`${key}.`));
    if (!row) return false;
    row.closest("details").open = true;
    const field = row.querySelector("textarea") ?? row.querySelector("input, select, button");
    field?.focus();
    return true;
  }
}

function notesUnder({ description, readers, is_idle, is_of_scenario, fault }) {
  const reader = ({ title, formula }) => aside(`${title}: `, h("code", {}, formula));
  return [
    description && aside(description),
    is_of_scenario && aside("This scenario has its own value, so a change here is for this scenario alone."),
    is_idle && aside("No rule of this fight reads this number, so it can change nothing."),
    readers?.shown.map(reader),
    readers?.more > 0 && aside(`It is in ${readers.more} more.`),
    fault && h("pre", { className: "mistake" }, fault),
  ];
}
