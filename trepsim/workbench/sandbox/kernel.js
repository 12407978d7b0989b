// Running packed programs on the kernel as WebAssembly. kernel/wasm.py says what they hold, and engine/plan.py has
// the same loop.

const PAGE = 1 << 16; // bytes of WebAssembly's memory
const STACK = 1 << 18;
const RESULT_AT = 16; // where numba puts what a function returns,
const EXCEPTION_AT = 32; // and what it raises
const MOST_AT_ONCE = 1 << 15; // fights
const OFTEN = 0.3; // the share of fights that may outgrow their columns before all start in wider ones
const WIDEST = 32;
const COLUMNS = { 8: Int8Array, 16: Int16Array, 32: Int32Array };

// A mistake in the rules that only a fight can find, such as a division by 0.
class RuleError extends Error {}

async function unpacked(text) {
  const bytes = Uint8Array.from(atob(text), letter => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).arrayBuffer();
}

const product = numbers => numbers.reduce((all, number) => all * number, 1);

// Numba passes an array as its fields: two owners, its length, an item's size, its place, its shape and its strides.
function arrayFields({ at, size, shape }) {
  const strides = shape.map((_, axis) => size * product(shape.slice(axis + 1)));
  return [0, 0, BigInt(product(shape)), BigInt(size), at, ...shape.map(BigInt), ...strides.map(BigInt)];
}

class Kernel {
  memory = new WebAssembly.Memory({ initial: STACK / PAGE });
  entries = {}; // by width of column
  bases = new Map(); // where each program is in the memory

  // A record is a fight's outcome and then its measures: `width` numbers.
  constructor(modules, seed, width) {
    this.modules = modules;
    this.seed = BigInt(seed);
    this.width = width;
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
    const memmove = (to, from, size) => {
      this.view(Uint8Array).copyWithin(to, from, from + size);
      return to;
    };
    const memset = (to, byte, size) => {
      this.view(Uint8Array).fill(byte, to, to + size);
      return to;
    };
    const env = {
      __linear_memory: this.memory,
      __stack_pointer: new WebAssembly.Global({ value: "i32", mutable: true }, STACK),
      __indirect_function_table: new WebAssembly.Table({ initial: 0, element: "anyfunc" }), // for generated code
      memcpy: memmove,
      memmove,
      memset,
    };
    const { instance } = await WebAssembly.instantiate(await unpacked(this.modules[bits]), { env });
    return instance.exports;
  }

  async load(program) {
    this.entries[program.bits] ??= await this.instantiate(program.bits);
    if (this.bases.has(program)) return;
    const image = new Uint8Array(await unpacked(program.image));
    const base = this.allocate(image.length);
    this.view(Uint8Array).set(image, base);
    this.bases.set(program, base);
  }

  // Each of the `parts` is a whole number, an array in the program's image, or the name of something in `named`.
  call(program, entry, parts, named = {}) {
    const fields = part => {
      if (part.shape) return arrayFields({ ...part, at: this.bases.get(program) + part.at });
      const value = named[part] ?? part;
      return value.shape ? arrayFields(value) : BigInt(value);
    };
    this.entries[program.bits][entry](RESULT_AT, EXCEPTION_AT, ...parts.flat(Infinity).flatMap(fields));
    return Number(this.view(BigInt64Array, RESULT_AT, 1)[0]);
  }

  setParams(program, rows, params) {
    const lanes = rows.shape[1];
    for (const [name, row] of Object.entries(program.params)) {
      const at = this.bases.get(program) + rows.at + row * lanes * rows.size;
      this.view(COLUMNS[program.bits], at, lanes).fill(params[name]);
    }
  }

  // Gives how many of the fights are left for another program, or minus the number of a failed guard.
  run(program, params, { first, left, count }) {
    for (const prologue of program.prologues) {
      const [, , rows] = prologue;
      this.setParams(program, rows, params);
      const fault = this.call(program, "execute", prologue);
      if (fault) return fault;
    }
    const offsets = { at: this.offsets, size: 4, shape: [left] };
    const records = { at: this.records, size: 4, shape: [count, this.width] };
    return this.call(program, "run", program.run, { seed: this.seed, first, offsets, records });
  }

  // The records of some fights. A job has the `widths` of its space, its `params`, and the `narrowest` worth trying.
  async fight(job, first, count) {
    let waiting = Int32Array.from({ length: count }, (_, offset) => offset);
    for (let width = job.narrowest; waiting.length > 0; width++) {
      let left = waiting.length;
      this.view(Int32Array, this.offsets).set(waiting);
      for (const program of job.widths[width]) {
        await this.load(program);
        if (left > 0) left = this.run(program, job.params, { first, left, count });
        if (left < 0 && program.bits === WIDEST) throw new RuleError(program.faults[-left - 1]);
      }
      if (left < 0 || left > OFTEN * count) job.narrowest = width + 1;
      if (left >= 0) waiting = this.view(Int32Array, this.offsets, left).slice();
    }
    return this.view(Int32Array, this.records, count * this.width).slice();
  }
}
