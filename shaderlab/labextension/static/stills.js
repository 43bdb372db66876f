// A notebook that is opened with a new kernel has lost its widgets, and Jupyter shows an error in
// place of each. Ours were saved with a picture and listings, so show those.

const IS_OURS = /^<div class="sl sl-static">/;

async function showStill(node, tracker) {
  const panel = tracker.find((each) => each.node.contains(node));
  const area = panel?.content.widgets.find((cell) => cell.node.contains(node))?.outputArea;
  const output = area?.model.get(area.widgets.findIndex((each) => each.node.contains(node)));
  if (!IS_OURS.test(output?.data["text/html"])) return;
  const renderer = area.rendermime.createRenderer("text/html");
  await renderer.renderModel(output);
  const note = document.createElement("p");
  note.append("This is a saved picture. Run the cell to bring it to life.");
  note.className = "sl-comment";
  renderer.node.querySelector(".sl-static")?.append(note);
  node.replaceChildren(renderer.node);
}

export async function createPlugin(library) {
  const { INotebookTracker } = await library("@jupyterlab/notebook");
  return {
    id: "shaderlab:stills",
    description: "Saved pictures in place of workbenches that have no kernel.",
    autoStart: true,
    requires: [INotebookTracker],
    activate(_app, tracker) {
      // The widgets' renderer takes this class when it gives up, and has only text to show.
      const hasFailed = (node) =>
        node.matches(".jp-OutputArea-output.jupyter-widgets") && !node.firstElementChild;
      new MutationObserver((changes) => {
        for (const { target } of changes) if (hasFailed(target)) showStill(target, tracker);
      }).observe(document.body, { subtree: true, attributeFilter: ["class"] });
    },
  };
}
