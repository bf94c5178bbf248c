// The records around one record, laid out by dagre so that grounds stand left of conclusions.

import { h, svg } from "../dom.js";
import { recordAddress } from "../route.js";
import * as dagre from "../vendor/dagre.esm.js";
import { kindLabel, titled, wordBadge } from "./labels.js";

/** @import { Edge, Graph, MemoryRecord } from "../types.js" */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {Point & {width: number, points: Point[]}} Route The centre and width of its label, and its bends. */

const NODE = { width: 190, height: 96 };
const HEAD = 7;
const LABEL = { letter: 5.6, line: 14 };
/** Room around a node for its focus ring, which the edge of a foreignObject would cut off. */
const RING = 4;
/** A graph shrinks to fit down to this scale, and scrolls beyond it. */
const SMALLEST_SCALE = 0.75;

/**
 * A record holds a link to its grounds and to what it replaces. Those arrows are turned round, so
 * that every arrow points the way the reasoning went.
 * @type {Record<string, string | undefined>}
 */
const TURNED = { derived_from: "leads to", supersedes: "replaced by" };

/**
 * @param {Graph} graph
 * @param {string} centre The id of the open record.
 */
export function graphPicture({ nodes, edges }, centre) {
  const layout = new dagre.Graph({ multigraph: true });
  layout.setGraph({ rankdir: "LR", nodesep: 16, ranksep: 56, edgesep: 12, marginx: 16, marginy: 16 });
  nodes.forEach(({ id }) => layout.setNode(id, { ...NODE }));
  const arrows = edges.filter(({ from, to }) => layout.hasNode(from) && layout.hasNode(to)).map(arrowOf);
  for (const { start, end, relation, lines } of arrows) {
    const width = Math.max(...lines.map((line) => line.length)) * LABEL.letter;
    // One line of the label goes above the arrow, and a second below it.
    layout.setEdge(start, end, { width, height: 2 * LABEL.line, labelpos: "c" }, relation);
  }
  dagre.layout(layout);

  const { width, height } = layout.graph();
  const placed = nodes.map((record) => ({ record, at: /** @type {Point} */ (layout.node(record.id)) }));
  // The order of the elements is the order of the Tab key.
  placed.sort((a, b) => a.at.x - b.at.x || a.at.y - b.at.y);
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": "Linked records" },
    arrows.map((arrow) => drawArrow(arrow, layout)),
    placed.map(({ record, at }) => drawNode(record, at, record.id === centre)),
  );
  picture.style.maxWidth = `${width}px`;
  picture.style.minWidth = `${width * SMALLEST_SCALE}px`;
  const frame = h("div", { class: "graph" }, picture);
  requestAnimationFrame(() => {
    const at = layout.node(centre);
    const scale = picture.clientWidth / width;
    frame.scrollTo(at.x * scale - frame.clientWidth / 2, at.y * scale - frame.clientHeight / 2);
  });
  return frame;
}

/** @param {Edge} edge */
function arrowOf({ from, to, relation, changed }) {
  const turned = TURNED[relation];
  const lines = [turned ?? relation.replaceAll("_", " "), ...(changed ? ["changed since"] : [])];
  return { start: turned ? to : from, end: turned ? from : to, relation, changed, lines };
}

/**
 * @param {ReturnType<typeof arrowOf>} arrow
 * @param {{node(id: string): Point, edge(start: string, end: string, name: string): Route}} layout
 */
function drawArrow({ start, end, relation, changed, lines }, layout) {
  const { x, y, width, points } = layout.edge(start, end, relation);
  const way = Math.sign(layout.node(end).x - layout.node(start).x) || 1;
  // Dagre gives one bend a column, alternately in a gap and among nodes. A line that stays level
  // across each column, and meets a node at its side, passes behind no other node.
  const bends = points.slice(1, -1).flatMap((bend, at) => {
    const span = at % 2 ? NODE.width : width;
    return [-way, way].map((side) => ({ x: bend.x + (side * span) / 2, y: bend.y }));
  });
  const first = port(layout.node(start), way, bends[0]);
  const last = port(layout.node(end), -way, bends[bends.length - 1]);
  const stops = [first, ...bends, { x: last.x - way * HEAD, y: last.y }];
  const curves = stops.slice(1).map((to, at) => {
    const middle = (stops[at].x + to.x) / 2;
    return `C${middle},${stops[at].y} ${middle},${to.y} ${to.x},${to.y}`;
  });
  const head = `M${last.x},${last.y} l${-way * HEAD},-4 v8 z`;
  return svg(
    "g",
    { class: changed ? "edge changed" : "edge", "data-relation": relation },
    svg("path", { class: "line", d: `M${first.x},${first.y} ${curves.join(" ")}` }),
    relation !== "relates_to" && svg("path", { class: "head", d: head }),
    lines.map((line, at) => svg("text", { x, y: at ? y + LABEL.line : y - 6 }, line)),
  );
}

/**
 * Where a line meets a node's side; off the middle, so that several arrowheads stay apart.
 * @param {Point} node
 * @param {number} side -1 for the left, 1 for the right.
 * @param {Point} towards
 */
function port(node, side, towards) {
  const reach = NODE.height / 3;
  return {
    x: node.x + (side * NODE.width) / 2,
    y: node.y + reach * Math.tanh((towards.y - node.y) / NODE.height),
  };
}

/**
 * @param {MemoryRecord} record
 * @param {Point} at
 * @param {boolean} isCentre
 */
function drawNode(record, { x, y }, isCentre) {
  const [width, height] = [NODE.width + 2 * RING, NODE.height + 2 * RING];
  const note = ["unverified", "verified"].includes(record.status) ? record.state : record.status;
  const link = {
    class: "node",
    href: recordAddress(record.id),
    title: record.text,
    "aria-current": isCentre && "true",
    "data-kind": record.kind,
    "data-status": record.status,
    "data-stop": true,
  };
  return svg(
    "foreignObject",
    { x: x - width / 2, y: y - height / 2, width, height },
    h(
      "a",
      link,
      h("span", { class: "meta" }, kindLabel(record), note && wordBadge(note)),
      h("span", { class: "words" }, titled(record.label, record.text)),
    ),
  );
}
