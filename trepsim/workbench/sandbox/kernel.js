// Running packed programs on the kernel as WebAssembly. kernel/wasm.py says what they hold, and engine/plan.py has
// the same loop.

const STACK = 1 << 18;
const STATUS = 16;
const PAGE = 1 << 16;
const MOST_AT_ONCE = 1 << 15; // fights
const OFTEN = 0.3; // the share of fights that may outgrow their columns before all start in wider ones
const COLUMNS = { 8: Int8Array, 16: Int16Array, 32: Int32Array };

async function unpacked(text) {
  const bytes = Uint8Array.from(atob(text), letter => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

class Kernel {
  memory = new WebAssembly.Memory({ initial: STACK / PAGE });
  entries = {}; // by width of column

  // A record is a fight's outcome and then its measures: `width` numbers.
  constructor(modules, seed, width) {
    Object.assign(this, { modules, seed: BigInt(seed), width });
    this.offsets = this.allocate(4 * MOST_AT_ONCE);
    this.records = this.allocate(4 * MOST_AT_ONCE * width);
  }

  allocate(bytes) {
    return PAGE * this.memory.grow(Math.ceil(bytes / PAGE));
  }

  view(Kind, at, length) {
    return new Kind(this.memory.buffer, at, length);
  }

  async instantiate(bits) {
    const copy = (to, from, size) => (this.view(Uint8Array).copyWithin(to, from, from + size), to);
    const env = {
      __linear_memory: this.memory,
      __stack_pointer: new WebAssembly.Global({ value: "i32", mutable: true }, STACK),
      __indirect_function_table: new WebAssembly.Table({ initial: 0, element: "anyfunc" }), // for generated code
      memset: (to, byte, size) => (this.view(Uint8Array).fill(byte, to, to + size), to),
      memcpy: copy,
      memmove: copy,
    };
    return (await WebAssembly.instantiate(await unpacked(this.modules[bits]), { env })).instance.exports;
  }

  async load(program) {
    this.entries[program.bits] ??= await this.instantiate(program.bits);
    if (program.base) return;
    const image = new Uint8Array(await unpacked(program.image));
    program.base = this.allocate(image.length);
    this.view(Uint8Array).set(image, program.base);
  }

  // Numba passes an array as its fields, and takes a place for the result and another for any exception.
  call(program, entry, parts, named = {}) {
    const array = (at, size, shape) => {
      const strides = shape.map((_, axis) => shape.slice(axis + 1).reduce((a, b) => a * b, size));
      return [0, 0, BigInt(shape.reduce((a, b) => a * b)), BigInt(size), at, ...[...shape, ...strides].map(BigInt)];
    };
    const flat = parts.flat(Infinity).flatMap(part => {
      if (part.shape) return array(program.base + part.at, part.size, part.shape);
      const value = named[part] ?? part;
      return Array.isArray(value) ? array(...value) : BigInt(value);
    });
    this.entries[program.bits][entry](STATUS, 2 * STATUS, ...flat);
    return Number(this.view(BigInt64Array, STATUS, 1)[0]);
  }

  // Gives how many of the fights are left for another program, or minus the number of a failed guard.
  run(program, params, first, left, count) {
    for (const prologue of program.prologues) {
      const {
        at,
        size,
        shape: [, lanes],
      } = prologue[2];
      for (const [name, row] of Object.entries(program.params))
        this.view(COLUMNS[program.bits], program.base + at + row * lanes * size, lanes).fill(params[name]);
      const fault = this.call(program, "execute", prologue);
      if (fault) return fault;
    }
    const arrays = { offsets: [this.offsets, 4, [left]], records: [this.records, 4, [count, this.width]] };
    return this.call(program, "run", program.run, { seed: this.seed, first, ...arrays });
  }

  // The records of some fights. A job has the `widths` of its space, its `params`, and the `narrowest` worth trying.
  async fight(job, first, count) {
    let waiting = Int32Array.from({ length: count }, (_, offset) => offset);
    for (let width = job.narrowest; waiting.length; width++) {
      let left = waiting.length;
      this.view(Int32Array, this.offsets).set(waiting);
      for (const program of job.widths[width]) {
        await this.load(program);
        if (left > 0) left = this.run(program, job.params, first, left, count);
        if (left < 0 && program.bits === 32) throw new Error(program.faults[-left - 1]);
      }
      if (left < 0 || left > OFTEN * count) job.narrowest = width + 1;
      if (left >= 0) waiting = this.view(Int32Array, this.offsets, left).slice();
    }
    return this.view(Int32Array, this.records, count * this.width).slice();
  }
}
