/** The scene from above, with pan and zoom. `state` holds the raster, the receivers and the chosen one. */
class MapView {
  hint = 'Drag to pan, scroll to zoom.';

  constructor(canvas, state, walls, onChoose) {
    Object.assign(this, { canvas, state, onChoose, walls: new Path2D() });
    for (let i = 0; i < walls.length; i += 4) {
      this.walls.moveTo(walls[i], walls[i + 1]);
      this.walls.lineTo(walls[i + 2], walls[i + 3]);
    }
    attachPointer(canvas, this);
    canvas.addEventListener('pointerleave', () => (byId('readout').hidden = true));
    this.reset();
  }

  reset() {
    this.center = [0, 0];
    this.fitScale = 0.98 * Math.min(this.canvas.clientWidth / data.size[0], this.canvas.clientHeight / data.size[1]);
    this.scale = this.fitScale;
  }

  toScreen([x, y]) {
    return [this.canvas.clientWidth / 2 + (x - this.center[0]) * this.scale,
            this.canvas.clientHeight / 2 - (y - this.center[1]) * this.scale];
  }

  toScene(x, y) {
    return [this.center[0] + (x - this.canvas.clientWidth / 2) / this.scale,
            this.center[1] - (y - this.canvas.clientHeight / 2) / this.scale];
  }

  drag(dx, dy) {
    this.center = [this.center[0] - dx / this.scale, this.center[1] + dy / this.scale];
    this.state.redraw();
  }

  zoom(factor, x, y) {
    const fixed = this.toScene(x, y);
    this.scale = clamp(this.scale * factor, this.fitScale / 20, this.fitScale * 2000);
    const moved = this.toScreen(fixed);
    this.drag(x - moved[0], y - moved[1]);
  }

  receiverNear(x, y) {
    let nearest = -1;
    let reach = 10;
    this.state.receivers.forEach((receiver, index) => {
      const [screenX, screenY] = this.toScreen(receiver.at);
      const distance = Math.hypot(screenX - x, screenY - y);
      if (distance < reach) [nearest, reach] = [index, distance];
    });
    return nearest;
  }

  hover(x, y) {
    const [east, north] = this.toScene(x, y);
    const parts = [`x ${(east + data.middle[0]).toFixed(1)} m, y ${(north + data.middle[1]).toFixed(1)} m`,
                   this.state.raster?.describe(east, north), this.state.receivers[this.receiverNear(x, y)]?.name];
    Object.assign(byId('readout'), { textContent: parts.filter(Boolean).join(' · '), hidden: false });
  }

  click(x, y) {
    this.hover(x, y);
    const index = this.receiverNear(x, y);
    if (index >= 0) this.onChoose(index);
  }

  draw() {
    matchCanvasToScreen(this.canvas);
    const pen = this.canvas.getContext('2d');
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, this.canvas.clientWidth, this.canvas.clientHeight);
    this.drawGround(pen);
    this.drawRays(pen);
    this.drawDevices(pen);
    this.drawScaleBar(pen);
  }

  drawGround(pen) {
    const [width, height] = data.size;
    const raster = this.state.raster;
    pen.save();
    pen.translate(...this.toScreen([0, 0]));
    pen.scale(this.scale, this.scale);
    pen.beginPath();
    pen.rect(-width / 2, -height / 2, width, height);
    pen.fillStyle = '#fff';
    pen.fill();
    pen.clip();
    if (raster) {
      const [across, down] = [raster.picture.width * raster.cellSize, raster.picture.height * raster.cellSize];
      pen.imageSmoothingEnabled = raster.cellSize * this.scale * devicePixelRatio < 1;
      pen.drawImage(raster.picture, -width / 2, height / 2 - down, across, down);
    }
    pen.scale(1, -1);
    pen.lineWidth = clamp(0.8 * this.scale, 0.3, 1) / this.scale;
    pen.strokeStyle = '#1a1a1a';
    pen.stroke(this.walls);
    pen.restore();
  }

  drawRays(pen) {
    const receiver = this.state.chosen;
    for (const path of [...(receiver?.paths ?? [])].reverse()) {
      pen.beginPath();
      for (const corner of cornersOfPath(receiver, path)) pen.lineTo(...this.toScreen(corner));
      pen.globalAlpha = weightOfPath(receiver, path);
      Object.assign(pen, { strokeStyle: MARKER_COLOR, lineWidth: 2.5 * pen.globalAlpha, lineJoin: 'round' });
      pen.stroke();
    }
    pen.globalAlpha = 1;
  }

  drawDevices(pen) {
    const dot = (device, radius, fillStyle, strokeStyle) => {
      pen.beginPath();
      pen.arc(...this.toScreen(device.at), radius, 0, 2 * Math.PI);
      Object.assign(pen, { fillStyle, strokeStyle, lineWidth: radius / 3 });
      pen.fill();
      pen.stroke();
    };
    for (const receiver of this.state.receivers) dot(receiver, 3, '#fff', '#1a1a1a');
    if (this.state.chosen) dot(this.state.chosen, 6, '#fff', MARKER_COLOR);
    const labelled = new Set();
    const isOnScreen = ([x, y]) => x >= 0 && y >= 0 && x <= pen.canvas.clientWidth && y <= pen.canvas.clientHeight;
    const isCrowded = data.transmitters.filter(({ at }) => isOnScreen(this.toScreen(at))).length > 120;
    for (const transmitter of data.transmitters) {
      dot(transmitter, isCrowded ? 2.5 : 6, MARKER_COLOR, '#fff');
      if (isCrowded) continue;
      const [x, y] = this.toScreen(transmitter.at);
      const slot = `${Math.round(x / 120)} ${Math.round(y / 40)}`;
      if (!labelled.has(slot)) this.drawLabel(pen, transmitter.name, x + 11, y + 4);
      labelled.add(slot);
    }
  }

  drawLabel(pen, text, x, y) {
    Object.assign(pen, { font: '13px system-ui, sans-serif', fillStyle: '#1a1a1a', strokeStyle: '#fff', lineWidth: 3,
                         lineJoin: 'round' });
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
  }

  drawScaleBar(pen) {
    const metres = roundStep(60 / this.scale);
    const y = this.canvas.clientHeight - 16;
    this.drawLabel(pen, `${Number(metres.toPrecision(1))} m`, 14, y - 6);
    pen.strokeRect(14, y, metres * this.scale, 3);
    pen.fillRect(14, y, metres * this.scale, 3);
  }
}
