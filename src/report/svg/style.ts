interface Palette {
  paper: string;
  ink: string;
  muted: string;
  rule: string;
  /** Hues that stay apart under the common kinds of colour blindness. Each also has a shape and a dash. */
  series: readonly string[];
}

export const LIGHT: Palette = {
  paper: '#ffffff',
  ink: '#1b1f24',
  muted: '#57606a',
  rule: '#dfe3e8',
  series: ['#0067a5', '#b84a00', '#007a5a', '#a04b88'],
};

export const DARK: Palette = {
  paper: '#11151b',
  ink: '#e6eaf0',
  muted: '#a3adb8',
  rule: '#2d343d',
  series: ['#62b8f0', '#f0a030', '#3cc9a0', '#e6a0cc'],
};

export const FONT_SIZE = 12;
export const TITLE_SIZE = 15;

/** The rules for light, and for dark where the reader prefers it. */
export function themed(rules: (palette: Palette) => string): string {
  return `${rules(LIGHT)}@media screen and (prefers-color-scheme:dark){${rules(DARK)}}`;
}

/** It has no CSS variables, since converters and drawing programs do not read them. */
export function chartStyle(): string {
  const shapes = `
svg{font:${FONT_SIZE}px Helvetica,Arial,'Liberation Sans',sans-serif}
text{fill:currentColor}
path{fill:none;stroke:currentColor;stroke-linejoin:round}
.title{font-size:${TITLE_SIZE}px;font-weight:bold}
.strong{font-weight:bold}
.small{font-size:10px}
.middle{text-anchor:middle}.end{text-anchor:end}
.frame{stroke:currentColor}
.curve{stroke-width:2}
.dash1{stroke-dasharray:7 3}.dash2{stroke-dasharray:2 3}.dash3{stroke-dasharray:9 3 2 3}
.faint{stroke-opacity:.4}
.guide{stroke-dasharray:1 3}
.solid,.tint{fill:currentColor}
.tint{fill-opacity:.14;stroke:currentColor}
.hollow,.cross{stroke-width:1.6}
`;
  const colours = ({ paper, ink, muted, rule, series }: Palette): string =>
    `svg,.ink{color:${ink}}.muted{color:${muted}}.rule{color:${rule}}.paper,.hollow,.inverse{fill:${paper}}` +
    `.halo{stroke:${paper};stroke-width:3px;stroke-linejoin:round;paint-order:stroke}` +
    series.map((colour, i) => `.s${i}{color:${colour}}`).join('');
  return shapes + themed(colours);
}
