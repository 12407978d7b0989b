// Hosts the workbench in JupyterLab, where anywidget keeps the model in step with widget.py.

const LAB_STATE = ["form", "labels", "edits", "scenario", "answer", "mistake", "notice", "lines", "story", "search"];
const KERNEL_STOPPED = "The kernel has stopped. Choose Run → Run All Cells to carry on from here.";
const ADDING_RULES = {
  title: "Add rules",
  name: "Lines to add",
  help: "Type lines as you would in a rule file. They join your changes, and get controls of their own.",
  example: 'conditions.poisoned.effects.sting = { on = "turn", hurt.normal = 1 }\nweapons.bite.set.target.poisoned = 1',
  action: "Add these lines",
};

const LAB = {
  className: "in-lab",
  canCompile: true,
  originalName: "Original",
  firstWait: "Fighting… The very first run compiles for half a minute.",
  underEntry: copyTool,
  parts: bench => ({
    above: openTool(bench),
    amongControls: linesBox(bench, ADDING_RULES),
    underAnswer: searchTool(bench),
    underChanges: saveTool(bench),
    below: replayTool(bench),
  }),
};

function render({ model, el }) {
  const bench = new Bench(model, LAB);
  el.append(bench.element);
  for (const name of LAB_STATE) model.on(`change:${name}`, () => bench.update());
  model.on("comm_live_update", () => bench.giveUp(KERNEL_STOPPED));
  // JupyterLab would take the arrows and Enter for its own shortcuts.
  bench.element.addEventListener("keydown", event => {
    if (!event.ctrlKey && !event.metaKey) event.stopPropagation();
  });
}

export default { render };
