// A node's neighbours in the graph, grouped by relation.

const FIRST_NEIGHBOURS = 24;
const VERBS = new Map([
  ["InheritanceLink", "inherits from"], ["MemberLink", "is a member of"],
  ["NeighbourLink", "is followed by"],
]);

/**
 * Return what a link that holds a node states, as {link, relation, parts}. A relation is a
 * predicate's node, or else a type's name. A ListLink speaks through the EvaluationLinks around it.
 */
function statementsOf(link, node) {
  const members = contents[link], { name } = typeOf(link);
  const isEvaluation = (each) => typeOf(each).name === "EvaluationLink" && isNode(contents[each][0]);
  if (name === "ListLink") {
    const around = holdersOf(link).filter((each) => isEvaluation(each) && contents[each].length === 2);
    if (around.length) return around.map((each) => ({ link: each, relation: contents[each][0], parts: members }));
  }
  if (isEvaluation(link) && members.includes(node, 1)) return [{ link, relation: members[0], parts: members.slice(1) }];
  return [{ link, relation: name, parts: members }];
}

/** Group a node's statements by their relation and by the node's place in them. Pairs come first. */
function relationsOf(node) {
  const groups = new Map(), isText = levelOf(node) || typeOf(node).routine;
  for (const statement of holdersOf(node).flatMap((link) => statementsOf(link, node))) {
    const { link, relation, parts } = statement;
    const isRoutine = typeof relation === "number" ? typeOf(relation).routine : typeOf(link).routine;
    if (isText && isRoutine) continue; // The tables of neighbours already sum these up.
    if (isText && [link, ...parts].some((atom) => atom >= 0 && (typeOf(atom).inner || isClass(atom)))) continue;
    const isPair = parts.length === 2 && relation !== "Section" && relation !== "EvaluationLink";
    const place = isPair ? parts.indexOf(node) : -1;
    const key = JSON.stringify([relation, place]);
    if (!groups.has(key)) groups.set(key, { relation, place, statements: [] });
    groups.get(key).statements.push(statement);
  }
  return [...groups.values()].sort((a, b) => (a.place < 0) - (b.place < 0) || b.statements.length - a.statements.length);
}

/** Show a pair's relation as a sentence with a gap, and what fills the gap. Others show whole. */
function relationGroup(node, { relation, place, statements }) {
  const verb = place >= 0 && VERBS.get(relation);
  const name = typeof relation === "number" ? token(relation) : make("b", visible(verb || relation, true));
  const heading = [[nameOf(node), name, "…"], ["…", name, nameOf(node)]][place] ?? [name];
  const about = !verb && typeof relation === "string" && typeOf(statements[0].link).about;
  const item = ({ link, parts }) =>
    make("li", expression(place < 0 ? link : parts[1 - place]), counts[link] && make("span.quiet", ` ${grouped(counts[link])}`));
  const list = make(place < 0 ? "ul.statements" : "ul.neighbours");
  statements.sort((a, b) => counts[b.link] - counts[a.link]);
  const more = unfolding(list, statements, item, place < 0 ? FIRST_ROWS : FIRST_NEIGHBOURS);
  return make("div.relation",
    make("h3", spaced(heading), make("span.quiet", `(${grouped(statements.length)})`)),
    about && quiet(visible(about, true)), list, more);
}

function relationsCard(node) {
  const groups = relationsOf(node), here = holdersOf(node).length;
  if (!groups.length) return null;
  const list = make("div"), more = unfolding(list, groups, (group) => relationGroup(node, group), 20);
  const isPartial = here < incoming[node] && !levelOf(node);
  return card(levelOf(node) ? "Other relations" : "Neighbours, by relation",
    isPartial && quiet(`These come from the ${grouped(here)} of its ${grouped(incoming[node])} links that are in this page.`),
    list, more);
}
