/** The server's requests that the extension uses, each named without its `superclawd/`. */

import type { Range } from "vscode-languageclient";

export type Action =
  | "confirm"
  | "detach"
  | "approve"
  | "decline"
  | "resolve"
  | "restore"
  | "lock"
  | "unlock"
  | "move"
  | "retire"
  | "forget";

/** Where a memory's code is. It is only passed back, to name that anchor in an action. */
export type Anchor = object;

export type Place = { uri: string; line: number };

export interface GuardLine {
  id: string;
  summary: string;
  pattern: string;
  standing: string | null;
  preview: string;
  actions: ("approve" | "decline" | "remove")[];
}

export type GuardSubject = { uri: string; guard: GuardLine };

export interface FormField {
  name: string;
  label: string;
  value: string;
  prompt: string;
  choices: { value: string; detail: string }[];
}

export interface GuardForm {
  /** Only passed back, to change or save the draft. */
  guard: object;
  fields: FormField[];
  is_sound: boolean;
  verdict: string;
  matches: { label: string; text: string; place: Place }[];
}

export interface Row {
  id: string;
  revision: number;
  title: string;
  mark: "memory" | "locked" | "stale" | "retired";
  tier: string;
  detail: string;
  badge: string | null;
  excerpt: string;
  preview: string;
  place: Place | null;
  stale: { label: string; anchor: Anchor }[];
  actions: Action[];
  /** In a conflict: the text in force, then its rivals. */
  versions: { text: string; by: string }[];
  guards: GuardLine[];
}

/** A row, and the repository that it was found in. */
export interface Subject {
  uri: string | undefined;
  row: Row;
}

export interface Group {
  id: string;
  label: string;
  count: number;
  groups: Group[];
}

export interface Review {
  uri: string;
  repository: string;
  profile: string;
  enabled: boolean;
  memories: number;
  waiting: number;
  pending: number;
  through: number;
  groups: Group[];
  notes: string[];
  problems: string[];
}

export interface Captured {
  outcome: "created" | "duplicate";
  memory: Memory;
  similar: Memory[];
  redactions: number;
}

type Memory = { id: string; title: string; text: string; tier: string };
export interface Page {
  id: string;
  title: string;
  text: string;
  needs_confirming: boolean;
  redactions: number;
  notice: string | null;
}

type Id = { id: string };
type Ids = { ids: string[] };
type Rows = { rows: Row[]; more: number };

/** Params, then result. */
export interface Requests {
  review: [{ topics: boolean }, Review];
  reviewGroup: [{ group: string; limit: number }, Rows];
  markSeen: [{ through: number } | { shown: Record<string, number> }, null];
  rows: [Ids, Rows];
  search: [{ query: string }, Rows];
  marks: [object, { marks: { line: number; stale: boolean }[] }];
  readPage: [Id, Page];
  writePage: [Id & { text: string; base: string; sitting: string }, Page];
  capture: [
    { text: string; range?: Range; anchor?: boolean; tier?: string; supersedes?: string },
    Captured,
  ];
  draftGuard: [{ range: Range } | { guard: object; field: string; value: string }, GuardForm];
  saveGuard: [{ guard: object } & (Id | { text: string }), { message: string }];
  guard: [Id & { remove: true }, unknown];
  getMemories: [Ids, unknown];
  confirm: [Ids, unknown];
  attach: [Id & { range: Range; anchors?: Anchor[] }, unknown];
  import: [object, { summary: string }];
  detach: [Id, unknown];
  approve: [Ids & { revisions?: Record<string, number> }, unknown];
  decline: [Ids, unknown];
  resolve: [Id & { take?: number }, unknown];
  lock: [Id, unknown];
  unlock: [Id, unknown];
  restore: [Id, unknown];
  retire: [Id & { reason: string }, unknown];
  forgetWarning: [Id, { warning: string | null }];
  forget: [Id & { revision?: number }, unknown];
  edit: [Id & { tier: string; agent?: string }, { notice: string | null }];
  sync: [object, { sent: number; received: number; errors: string[]; sharing: object | null }];
  switchProfile: [{ name?: string }, { profile: string; profiles: string[] }];
  buildGraph: [{ clustering: boolean }, { nodes: number; clusters: unknown[] }];
  graphPage: [{ private: boolean; nonce: string }, { html: string }];
}
