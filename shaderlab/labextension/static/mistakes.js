// Underlines a shader's mistakes in its cell, from the places that the cell's error quotes.

const QUOTE = /^error: (.*)\n *--> (.*):(\d+):(\d+)\n(?:.*\n)+? *\| *(\^+)/gm;

/** The mistakes in the cell's own text: those in a cell that it uses have another name. */
function mistakesIn(outputs, magicLine) {
  const error = outputs.toJSON().find((output) => output.ename === "CompileError");
  const names = ["shader", ...magicLine.replace(/--use[ =]+\S+/g, "").split(/\s+/)];
  return [...(error?.evalue ?? "").matchAll(QUOTE)]
    .filter((found) => names.includes(found[2]))
    .map(([, message, , line, column, carets]) => [message, +line, +column, carets.length]);
}

/** A CodeMirror extension for the cell that has these outputs. The next edit clears the marks. */
export function underlining(
  outputs,
  { StateEffect, StateField },
  { Decoration, EditorView, ViewPlugin },
) {
  const replace = StateEffect.define();
  const marks = StateField.define({
    create: () => Decoration.none,
    update: (old, { effects, docChanged }) =>
      effects.find((effect) => effect.is(replace))?.value ?? (docChanged ? Decoration.none : old),
    provide: (field) => EditorView.decorations.from(field),
  });

  function decorations(doc) {
    const style =
      "text-decoration: underline wavy var(--jp-error-color1); text-underline-offset: 3px";
    const ranges = mistakesIn(outputs, doc.line(1).text).flatMap(([title, row, column, width]) => {
      const line = doc.line(Math.min(row, doc.lines));
      const from = Math.max(line.from, Math.min(line.from + column, line.to) - 1);
      const mark = Decoration.mark({ class: "sl-mistake", attributes: { title, style } });
      return line.length ? [mark.range(from, Math.min(from + width, line.to))] : [];
    });
    return Decoration.set(ranges, true);
  }

  const follower = ViewPlugin.define((view) => {
    const follow = () => view.dispatch({ effects: replace.of(decorations(view.state.doc)) });
    const followSoon = () => queueMicrotask(follow);
    outputs.changed.connect(followSoon);
    return { destroy: () => outputs.changed.disconnect(followSoon) };
  });
  return [marks, follower];
}
