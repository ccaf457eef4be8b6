// The page's style sheet.
#pragma once

#include <string_view>

namespace atomcheck::report {

inline constexpr std::string_view style_sheet = R"css(
:root { color-scheme: light dark; --page: #fff; --ink: #1c2128; --quiet: #59636e; --line: #d5dbe1;
  --panel: #f5f7f9; --pass: #14692e; --pass-fill: #e3f6e8; --fail: #b3121f; --fail-fill: #ffe6e6;
  --doubt: #7a5200; --doubt-fill: #fff3c9; --target-fill: #d8eaff; --bar: #7d99b8 }
@media (prefers-color-scheme: dark) {
  :root { --page: #12161c; --ink: #e3e8ee; --quiet: #9aa5b1; --line: #343c46; --panel: #1b212a;
    --pass: #6fdc8c; --pass-fill: #14301d; --fail: #ff8b8b; --fail-fill: #431a1d;
    --doubt: #f0c552; --doubt-fill: #3a2f10; --target-fill: #173a63 } }
body { margin: 0 auto; padding: 1rem 1.5rem 3rem; max-width: 72rem; background: var(--page);
  color: var(--ink); font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { font-size: 1.5rem; margin: .5rem 0 } h2 { font-size: 1.15rem; margin: 1.5rem 0 .5rem }
p { margin: .4rem 0 } a { color: inherit } summary { cursor: pointer }
pre, .bytes td, .timeline span { font: 13px/1.45 ui-monospace, monospace }
pre { margin: 0; padding: .5rem .75rem; background: var(--panel); border-radius: 6px; overflow: auto }
mark { background: var(--doubt-fill); color: inherit }
.quiet, small { color: var(--quiet); font-size: 13px; font-weight: normal }
.badge { padding: .1em .55em; border-radius: 6px; font-weight: 600 }
.pass { color: var(--pass); background: var(--pass-fill) }
.fail, .error { color: var(--fail); background: var(--fail-fill) }
.inconclusive { color: var(--doubt); background: var(--doubt-fill) }
.notice { padding: .4rem .75rem; border-radius: 6px; white-space: pre-wrap }
.scroll { max-height: 26rem; overflow: auto; border: 1px solid var(--line); border-radius: 6px }
.scroll table, .scroll tbody { display: block }
.scroll thead { display: block; position: sticky; top: 0; z-index: 1; background: var(--panel) }
/* Rows that do not depend on each other are laid out only when they are in view. */
.scroll tr { display: grid; grid: auto / minmax(0, 1.6fr); grid-auto-flow: column;
  grid-auto-columns: minmax(0, 1fr); content-visibility: auto; contain-intrinsic-size: auto 2rem }
.scroll th, .scroll td { padding: .25rem .6rem; text-align: left; border-bottom: 1px solid var(--line) }
#coverage { font-size: 12px } #coverage :is(th, td) { padding-right: 0 }
.scroll tbody th { font-weight: normal } .scroll small { display: block }
.card { margin: .6rem 0; padding: .6rem .9rem; border: 1px solid var(--line); border-radius: 6px }
.card:not([open]) { content-visibility: auto; contain-intrinsic-size: auto 1.5rem }
.card > div { scroll-margin-top: 3rem }
dl { display: grid; grid-template-columns: 5.5rem minmax(0, 1fr); gap: .5rem .75rem; margin: .6rem 0 0 }
dt { color: var(--quiet) } dd { margin: 0 }
.replay { user-select: all; white-space: pre-wrap }
.bytes { border-spacing: 2px; overflow-wrap: normal }
.bytes th { color: var(--quiet); font-size: 12px; font-weight: normal; padding: 0 .3rem }
.bytes td { min-width: 2.4rem; padding: .15rem; text-align: center; border: 1px solid var(--line) }
.bytes .target { background: var(--target-fill) } .bytes .neighbour { background: var(--panel) }
.bytes .other-target { border-color: var(--bar) } .bytes .outside { border-style: dashed }
.bytes .changed { font-weight: bold; text-decoration: underline }
.bytes .changed:is(.neighbour, .outside) { color: var(--fail); background: var(--fail-fill) }
.timeline { display: grid; grid-template-columns: fit-content(60%) 1fr; gap: 3px 1rem }
.timeline > div { position: relative; background: var(--panel) }
.bar { position: absolute; top: 3px; bottom: 3px; border-radius: 3px; background: var(--bar) }
.bar.offends { background: var(--fail) }
.classes { display: flex; flex-wrap: wrap; gap: 1rem 3rem; align-items: start; font-size: 13px }
.classes caption { text-align: left; font-weight: 600 } .classes td + td { text-align: right }
.classes td { padding: 0 .6rem 0 0 }
)css";

}  // namespace atomcheck::report
