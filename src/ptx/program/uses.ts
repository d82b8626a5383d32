import { type Operation, registersIn, type Value } from './operation.js';

/** What makes the byte offset of an element. */
const SCALING = new Set(['mul', 'mad', 'shl']);

/** What a procedure does with its registers, which tells more of them than their types do. */
export class Uses {
  private readonly readers = new Map<number, Operation[]>();
  private readonly scaled = new Set<number>();

  constructor(operations: Operation[]) {
    for (const operation of operations) {
      const { reads, writes } = operation.instruction;
      for (const id of reads) if (!this.readers.get(id)?.push(operation)) this.readers.set(id, [operation]);
      if (SCALING.has(operation.name)) this.scaled.add(writes[0]);
    }
  }

  isRead(id: number): boolean {
    return this.readers.has(id);
  }

  /** Whether it is an address, as it is or with an index added. */
  isAddress(first: number): boolean {
    const isIndexed = ({ name, instruction: { reads } }: Operation, id: number): boolean =>
      name === 'add'
        ? reads.every((other) => other === id || this.scaled.has(other))
        : name === 'mad' && reads.at(-1) === id;
    return this.reaches(first, isIndexed, (reader, id) => reader.name === 'cvta' || isInBrackets(id, reader));
  }

  isOfType(first: number, type: string): boolean {
    return this.reaches(
      first,
      () => false,
      (reader, id) => reader.type === type && registersIn(typedOperands(reader)).includes(id),
    );
  }

  /** Follows a value through moves, and through the operations that `passesOn` accepts. */
  private reaches(
    first: number,
    passesOn: (reader: Operation, id: number) => boolean,
    isSought: (reader: Operation, id: number) => boolean,
  ): boolean {
    const holders = new Set([first]);
    for (const id of holders) {
      for (const reader of this.readers.get(id) ?? []) {
        if (isSought(reader, id)) return true;
        const { reads, writes } = reader.instruction;
        const isCopy = reader.name === 'mov' && reads.length === 1 && writes.length === 1;
        if (isCopy || passesOn(reader, id)) holders.add(writes[0]);
      }
    }
    return false;
  }
}

/** Beside its data, an access may have a stride or a cache policy, which are not of its type. */
function typedOperands({ operands }: Operation): Value[] {
  const address = operands.findIndex((operand) => operand.kind === 'address');
  if (address < 0) return operands;
  return address === 0 ? operands.slice(1, 2) : [];
}

/** The brackets of a texture or a tensor also hold coordinates, after its address. */
function isInBrackets(id: number, { operands }: Operation): boolean {
  return operands.some((operand) => operand.kind === 'address' && registersIn([operand.items[0]])[0] === id);
}
