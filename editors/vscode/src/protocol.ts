/** The server's requests that the extension uses, each named without its `superclawd/`. */

import type { Range } from "vscode-languageclient";

/** An action to run. The server adds fields of its own, which are only passed back. */
export interface Call {
  uri: string | undefined;
  action?: string;
  key?: string;
  ids?: string[];
  group?: string;
  shown?: Record<string, string>;
  range?: Range;
  answer?: string;
}

export interface Question {
  kind: "text" | "choice" | "confirm" | "save";
  prompt: string;
  detail: string;
  options: { value: string; label: string; detail: string }[];
  value: string;
  is_optional: boolean;
}

export interface Outcome {
  message: string;
  buttons: { title: string; call: Call }[];
  is_notable: boolean;
  pages: string[];
  forgotten: string[];
  settled: string[];
  opens_walkthrough: boolean;
}

export type Place = { uri: string; line: number };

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
  stamp: string;
  revision: number;
  title: string;
  mark: string;
  detail: string;
  badge: string | null;
  excerpt: string;
  preview: string;
  place: Place | null;
  actions: string[];
  pages: string[];
  is_proposal: boolean;
  children: Row[];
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
  is_folded: boolean;
  tracks_seen: boolean;
  action: { name: string } | null;
}

export interface Review {
  uri: string;
  repository: string;
  enabled: boolean;
  through: number;
  groups: Group[];
  notes: string[];
  problems: string[];
  status: { text: string; details: string };
}

export interface Overview {
  reviews: Review[];
  here: string | null;
  waiting: number;
  decay: [uri: string, group: string][];
  failure: string | null;
}

export interface Page {
  id: string;
  title: string;
  text: string;
  redactions: number;
}

type Id = { id: string };
type Ids = { ids: string[] };
type Rows = { rows: Row[]; more: number; note: string | null };

/** Params, then result. */
export interface Requests {
  act: [Call, Outcome | { question: Question; call: Call }];
  reviewFolders: [{ topics: boolean }, Overview];
  reviewGroup: [{ group: string; limit: number }, Rows];
  markSeen: [{ through: number } | { shown: Record<string, number> }, null];
  rows: [Ids, Rows];
  search: [{ query: string }, Rows];
  marks: [object, { marks: { line: number; stale: boolean }[] }];
  readPage: [Id, Page];
  writePage: [Id & { text: string; base: string; sitting: string }, Page & { outcome: Outcome }];
  draftGuard: [{ range: Range } | { guard: object; field: string; value: string }, GuardForm];
  saveGuard: [{ guard: object } & (Id | { text: string }), { message: string }];
  /** Only passed on, to media/walkthrough.js. */
  walkthrough: [object, object];
  getMemories: [Ids, unknown];
  buildGraph: [{ clustering: boolean }, { summary: string }];
  graphPage: [{ private: boolean; nonce: string }, { html: string }];
}
