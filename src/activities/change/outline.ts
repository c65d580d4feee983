import { clip, oneLine } from "../../gate/text.ts";

// Finds functions by indentation, which works for nearly every language and needs no parser. A wrong guess only shows
// a reviewer more or fewer unchanged lines.

/** A line and all that is indented under it, with its closing bracket. Lines count from 1. */
export interface Block {
  start: number;
  end: number;
  indent: number;
  parent: Block | null;
}

export interface Outline {
  /** The function that contains these lines, or if that is too long the largest block in it that is not. */
  functionAround(first: number, last: number): Block | null;
  /** What a line opens, such as a function or a type. Null inside a function. */
  definitionAt(line: number): Block | null;
  /** Whether a block is only a part of a function. */
  isInFunction(block: Block): boolean;
  /** The opening line of the function or class that contains a line, if that opens on an earlier one. */
  headingAt(line: number): string;
}

const MAX_LINES = 120;
const MAX_CHARS = 8000;
const TAB_WIDTH = 8;

/** After its indentation, the line ends or starts a comment: `//`, `/*`, `* `, `# ` or `-- `. */
export const COMMENT_OR_BLANK = /^\s*($|\/\/|\/\*|\*( |\/|$)|#( |$)|-- )/;

// Preprocessor directives and labels are written at the margin, however deep the code around them is.
const DIRECTIVE = /^\s*#/;
const LABEL = /^ {0,2}(?!else|try|finally|except)\w+:\s*$/;

/** At the indentation of a block's opening line, these still belong to the block. */
const CONTINUATION = /^\s*([)\]{}]|(end|where|fi|done|esac|rescue|ensure)\b)/;

const MODIFIERS =
  /^\s*((export|default|declare|public|private|protected|internal|abstract|final|sealed|static|partial|open|unsafe|pub(\(\w+\))?)\s+)*/;
/** These open a block whose members are functions. */
const CONTAINER = /^((class|impl|trait|interface|namespace|module|mod|object|extension|defmodule)\b|extern ")/;

function indentOf(line: string): number {
  const indentation = /^[ \t]*/.exec(line)?.[0] ?? "";
  return indentation.replaceAll("\t", " ".repeat(TAB_WIDTH)).length;
}

const hasMeaningfulIndent = (line: string): boolean =>
  !COMMENT_OR_BLANK.test(line) && !DIRECTIVE.test(line) && !LABEL.test(line);

/** For each line, the innermost block that was open there. */
function blocksOf(lines: readonly string[]): (Block | null)[] {
  let open: Block | null = null;
  let lastCodeLine = 0;
  function closeWhile(isOver: (block: Block) => boolean): void {
    while (open && isOver(open)) {
      open.end = lastCodeLine;
      open = open.parent;
    }
  }
  const blocks = lines.map((line, i) => {
    if (!hasMeaningfulIndent(line)) return open;
    const indent = indentOf(line);
    const continues = CONTINUATION.test(line);
    closeWhile((block) => block.indent > indent || (block.indent === indent && !continues));
    if (open?.indent !== indent) open = { start: i + 1, end: i + 1, indent, parent: open };
    lastCodeLine = i + 1;
    return open;
  });
  closeWhile(() => true);
  return blocks;
}

export function outlineOf(lines: readonly string[]): Outline {
  const blocks = blocksOf(lines);
  const openingOf = (block: Block) => lines[block.start - 1] ?? "";
  const isContainer = (block: Block) => CONTAINER.test(openingOf(block).replace(MODIFIERS, ""));
  const isInFunction = ({ parent }: Block) => parent !== null && !isContainer(parent);
  const opensWithOneWord = (block: Block) => !/\W/.test(openingOf(block).trim());
  const fits = ({ start, end }: Block) =>
    end - start < MAX_LINES && lines.slice(start - 1, end).join("\n").length <= MAX_CHARS;

  /** Outermost first. */
  function blocksAround(first: number, last: number): Block[] {
    const around: Block[] = [];
    for (let block = blocks[first - 1] ?? null; block; block = block.parent) {
      if (block.end >= last) around.push(block);
    }
    return around.reverse();
  }

  return {
    functionAround: (first, last) =>
      blocksAround(first, last).find((block) => !isContainer(block) && fits(block)) ?? null,
    definitionAt(line) {
      const block = blocks[line - 1];
      if (block?.start !== line || block.end === line || isInFunction(block)) return null;
      return block;
    },
    isInFunction,
    headingAt(line) {
      const above = blocksAround(line, line).filter((block) => block.start < line && !opensWithOneWord(block));
      const block = above.find((each) => !isContainer(each)) ?? above.at(-1);
      return block ? clip(oneLine(openingOf(block)), 100) : "";
    },
  };
}
