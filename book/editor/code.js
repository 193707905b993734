// The text editor, and the marks on its lines.

import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { cppLanguage } from "@codemirror/lang-cpp";
import { bracketMatching, HighlightStyle, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

/** The classes of the book's own listings, which follow its themes. */
const colours = HighlightStyle.define([
  { tag: tags.comment, class: "t-comment" },
  { tag: [tags.keyword, tags.processingInstruction], class: "t-keyword" },
  { tag: tags.standard(tags.typeName), class: "t-type" },
  { tag: tags.number, class: "t-number" },
  { tag: tags.string, class: "t-string" },
]);

export class Code {
  #view;

  /**
   * @param {HTMLElement} parent
   * @param {string} file
   * @param {string} text
   * @param {{onEdit: () => void, onCheck: () => void}} handlers
   */
  constructor(parent, file, text, { onEdit, onCheck }) {
    const check = () => {
      onCheck();
      return true;
    };
    // Tab is left alone, so that it leads out of the editor as it does everywhere else.
    const extensions = [
      keymap.of([{ key: "Mod-Enter", run: check }, ...defaultKeymap, ...historyKeymap]),
      [lintGutter(), lineNumbers(), highlightSpecialChars(), history(), bracketMatching()],
      [cppLanguage, syntaxHighlighting(colours), indentUnit.of("    "), indentOnInput()],
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": file }),
      EditorView.updateListener.of((update) => update.docChanged && onEdit()),
    ];
    this.#view = new EditorView({ parent, doc: text, extensions });
  }

  get text() {
    return this.#view.state.doc.toString();
  }

  /** Undo takes this back. */
  set text(insert) {
    const changes = { from: 0, to: this.#view.state.doc.length, insert };
    this.#view.dispatch({ changes, annotations: isolateHistory.of("full") });
    this.mark([]);
  }

  focus() {
    this.#view.focus();
  }

  /** @param {import("./checker.js").Finding[]} findings */
  mark(findings) {
    const { state } = this.#view;
    const marks = findings.flatMap(({ severity, message, locations }) =>
      locations
        .filter((place) => place.line >= 1 && place.line <= state.doc.lines)
        .map((place) => {
          const line = state.doc.line(place.line);
          const from = line.to - line.text.trimStart().length;
          return { from, to: line.to, severity, message: place.label ? `${message}: ${place.label}` : message };
        }),
    );
    this.#view.dispatch(setDiagnostics(state, marks));
  }
}
