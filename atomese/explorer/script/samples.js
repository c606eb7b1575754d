// Sample texts with their cuts. Selecting a cell spells out its values.

function legend({ bars, threshold }, causes) {
  return make("ul.legend",
    bars && make("li.bar", `bar: ${bars}`),
    threshold !== null && make("li.threshold", `threshold: ${threshold}`),
    Object.entries(causes).map(([cause, text]) => make(`li.by-${cause}`, text)));
}

function sampleText({ name, cells, causes, at_gaps: atGaps, threshold }) {
  const readout = make("p.readout", { role: "status" }, make("span.quiet", "Select a box to see its values."));
  const hasBars = cells.some(([, , , bar]) => bar !== null);
  const hasCuts = Object.keys(causes).length > 0;

  const label = (text) => visible(text, text === text.trim());

  function select(i) {
    const [text, node, cut, , note] = cells[i];
    buttons.forEach((each, k) => {
      each.tabIndex = k === i ? 0 : -1; // Tab passes a sample in one step, and the arrows walk it.
      each.ariaCurrent = k === i ? "true" : null;
    });
    const after = cut ? `After it, the text is ${causes[cut]}.` : hasCuts && i + 1 < cells.length && "No cut follows it.";
    fill(readout, spaced([make("b", label(text)), note && visible(note, true), after].filter(Boolean)), node >= 0 && ["Open ", token(node)]);
  }

  const buttons = cells.map(([text, , cut, bar], i) => {
    const track = hasBars && make("span.track", bar !== null && make("i", { style: `height:${100 * bar}%` }));
    const ending = cut ? `.by-${cut}` : hasCuts || atGaps ? "" : ".apart";
    const cell = make(`button.cell${ending}`, { type: "button", tabindex: i ? "-1" : "0" }, track, label(text));
    cell.onfocus = cell.onclick = () => select(i);
    return cell;
  });
  const dir = direction(cells.map(([text]) => text).join(""));
  const style = threshold !== null && `--threshold:${100 * Math.min(Math.max(threshold, 0), 1)}%`;
  const row = make(atGaps ? "div.sample.at-gaps" : "div.sample", { dir, style, role: "group", "aria-label": "Sample" }, buttons);
  row.onkeydown = (event) => {
    const at = buttons.indexOf(event.target), step = dir ? -1 : 1;
    const next = { ArrowRight: at + step, ArrowLeft: at - step, Home: 0, End: buttons.length - 1 }[event.key];
    if (next === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    buttons[next]?.focus();
  };
  return make("div", name && make("h3.quiet", visible(name, true)), row, readout);
}

/** Show the samples. Those that were cut by one method share its explanation and its legend. */
function samplesCard() {
  const methods = [...new Set(data.samples.map((sample) => sample.explanation))];
  const isCut = data.samples.some((sample) => Object.keys(sample.causes).length);
  return card(isCut ? "How text is cut" : "Sample text", methods.map((explanation) => {
    const ours = data.samples.filter((sample) => sample.explanation === explanation);
    const causes = Object.assign({}, ...ours.map((sample) => sample.causes));
    return [make("p", visible(explanation, true)), legend(ours[0], causes), ours.map(sampleText)];
  }));
}
