/**
 * What VS Code has been given for the review list, and when to have it ask again.
 *
 * While VS Code redraws a tree, the API knows none of its rows, so a key has nothing to act on. And
 * a redraw that overlaps its first drawing puts one group's rows under another. So the list is
 * redrawn only once it has been drawn and has gone out of date, with the new rows at hand.
 */

import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import type { Requests } from "./protocol";

/** VS Code asks for a tree level by level, with shorter pauses than this. */
const QUIET_MS = 50;

type Page = Requests["reviewGroup"][1];

export class Drawing {
  /** Counts each step of a drawing, so that a reader can tell whether one came in between. */
  steps = 0;

  private readonly changed = new vscode.EventEmitter<undefined>();
  private given: { outline: unknown } | undefined;
  private readonly pages = new Map<string, { page: Promise<Page>; load: () => Promise<Page> }>();
  private loadedAhead = new Map<string, Page>();
  private loading = 0;
  private round = 0;

  readonly onDidChange = this.changed.event;

  /** `outline` gives all that is drawn apart from the rows. */
  constructor(private readonly outline: () => unknown) {}

  /** Whether the list is drawn, and nothing has happened to it since `steps` had this value. */
  isAtRestSince(steps: number): boolean {
    return this.given !== undefined && !this.loading && steps === this.steps;
  }

  noteAsked(isRoot: boolean): void {
    this.steps++;
    if (isRoot) {
      this.given = { outline: this.outline() };
    }
  }

  /** A group's rows, for VS Code. */
  page(id: string, load: () => Promise<Page>): Promise<Page> {
    this.loading++;
    const page = Promise.resolve(this.loadedAhead.get(id) ?? load()).finally(() => {
      this.loading--;
      this.steps++;
    });
    this.pages.set(id, { page, load });
    return page;
  }

  /** Waits until VS Code has stopped asking. */
  async settled(): Promise<void> {
    let steps: number;
    do {
      steps = this.steps;
      await sleep(QUIET_MS);
    } while (this.loading || steps !== this.steps);
  }

  /** Redraws if anything differs. A list that is out of view is only marked as outdated. */
  async update(isVisible: boolean): Promise<void> {
    const round = ++this.round;
    this.loadedAhead.clear();
    await this.settled();
    if (round !== this.round || !this.given) {
      return;
    }
    const compared = await Promise.all(
      [...(isVisible ? this.pages : [])].map(async ([id, { page, load }]) => {
        return { id, old: await page, fresh: await load() };
      }),
    );
    const isSame =
      isVisible &&
      isDeepStrictEqual(this.given?.outline, this.outline()) &&
      compared.every(({ old, fresh }) => isDeepStrictEqual(old, fresh));
    if (round === this.round && !isSame) {
      this.steps++;
      this.given = undefined;
      this.pages.clear();
      this.loadedAhead = new Map(compared.map(({ id, fresh }) => [id, fresh]));
      this.changed.fire(undefined);
    }
  }
}
