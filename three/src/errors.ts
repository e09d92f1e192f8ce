// Telling the user of a problem.

/** Its message gives the cause and the fix. */
export class WobbleError extends Error {
  override name = "WobbleError";
}

export function failure(message: string): WobbleError {
  return new WobbleError(message);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A thousand copies of one bad prop get one warning. */
export class Warnings {
  readonly #said = new Set<string>();

  say(subject: string, problem: string | undefined): void {
    if (problem === undefined || this.#said.has(problem)) return;
    this.#said.add(problem);
    console.warn(`Wobble: ${subject}: ${problem}`);
  }
}

/** The end of a message about a word that is none of the `known`. */
export function suggestion(word: string, known: readonly string[]): string {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_ ]/g, "");
  const gaps = known.map((other) => editDistance(plain(word).slice(0, 64), plain(other)));
  const least = Math.min(...gaps);
  const isNear = least <= Math.max(1, Math.min(word.length, 9) / 2.5);
  return isNear ? `did you mean \`${known[gaps.indexOf(least)]}\`?` : `use one of ${known.join(", ")}`;
}

/** Two letters that change places are one edit. */
function editDistance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const row = (rows[i] = [i]);
    for (let j = 1; j <= b.length; j++) {
      const isSwapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const replaced = rows[i - 1][j - 1] + Number(a[i - 1] !== b[j - 1]);
      row[j] = Math.min(rows[i - 1][j] + 1, row[j - 1] + 1, isSwapped ? rows[i - 2][j - 2] + 1 : replaced);
    }
  }
  return rows[a.length][b.length];
}
