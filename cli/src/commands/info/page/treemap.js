"use strict";

// Divides a box among items by weight, in rows that keep the parts near to square.
function squarify(items, weightOf, [x, y, width, height]) {
  const sorted = items.filter(item => weightOf(item) > 0).sort((a, b) => weightOf(b) - weightOf(a));
  const scale = width * height / sorted.reduce((sum, item) => sum + weightOf(item), 0);
  const areas = sorted.map(item => weightOf(item) * scale);
  const tiles = [];
  for (let start = 0, end; start < sorted.length && width > 0 && height > 0; start = end) {
    const side = Math.min(width, height);
    const worstRatio = (sum, least) =>
      Math.max(side * side * areas[start] / (sum * sum), sum * sum / (side * side * least));
    let sum = areas[start];
    for (end = start + 1; end < sorted.length; sum += areas[end++]) {
      if (worstRatio(sum + areas[end], areas[end]) > worstRatio(sum, areas[end - 1])) break;
    }
    const depth = sum / side, isColumn = width >= height;
    for (let index = start, along = 0; index < end; index++) {
      const length = areas[index] / depth;
      const box = isColumn ? [x, y + along, depth, length] : [x + along, y, length, depth];
      tiles.push({ item: sorted[index], box });
      along += length;
    }
    if (isColumn) [x, width] = [x + depth, width - depth];
    else [y, height] = [y + depth, height - depth];
  }
  return tiles;
}

// Images by their bytes, and within each its functions by their instructions.
class Treemap {
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
    const style = getComputedStyle(canvas);
    const colour = name => [name, style.getPropertyValue("--" + name)];
    this.colours = Object.fromEntries(["ink", "frame", "kernel", "single", "copied"].map(colour));
  }

  draw(images, isLit) {
    const { canvas, pen, colours } = this, { clientWidth, clientHeight } = canvas;
    [canvas.width, canvas.height] = [clientWidth * devicePixelRatio, clientHeight * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    this.tiles = squarify(images, image => image.bytes, [0, 0, clientWidth, clientHeight]);
    for (const tile of this.tiles) {
      const { item: image, box: [x, y, width, height] } = tile;
      const title = width > 70 && height > 50 ? 18 : 0, edge = title ? 2 : 0.5;
      this.paint(tile.box, colours.frame, title && image.title, "#fff");
      const inside = [x + edge, y + edge + title, width - 2 * edge, height - 2 * edge - title];
      tile.parts = squarify(image.members, member => member.instructions, inside);
      for (const { item: member, box } of tile.parts) {
        const isEntry = image.entrySymbols.has(member.symbol);
        const fill = isEntry ? colours.kernel : member.copies > 1 ? colours.copied : colours.single;
        const gap = Math.min(box[2], box[3]) > 12 ? 0.5 : 0;
        const shrunk = [box[0] + gap, box[1] + gap, box[2] - 2 * gap, box[3] - 2 * gap];
        this.paint(shrunk, isLit(image, member) ? fill : "#eef1f4", member.name, colours.ink);
      }
    }
  }

  paint([x, y, width, height], fill, label, ink) {
    const { pen } = this;
    pen.fillStyle = fill;
    pen.fillRect(x, y, width, height);
    if (!label || width < 45 || height < 18) return;
    pen.save();
    pen.beginPath();
    pen.rect(x, y, width - 3, height);
    pen.clip();
    pen.fillStyle = ink;
    pen.fillText(label.slice(0, width / 3), x + 4, y + 14);
    pen.restore();
  }

  // The image and the function under the pointer; either may be undefined.
  at({ offsetX, offsetY }) {
    const holds = ({ box: [x, y, width, height] }) =>
      offsetX >= x && offsetX < x + width && offsetY >= y && offsetY < y + height;
    const tile = this.tiles.find(holds);
    return [tile?.item, tile?.parts.find(holds)?.item];
  }
}
