/** As much of dygraphs as the report uses. */
declare class Dygraph {
  static PLUGINS: unknown[];
  static Plugins: { Legend: unknown };
  static defaultInteractionModel: { mousedown: unknown; dblclick: unknown };
  constructor(element: HTMLElement, rows: (number | null)[][], options: object);
  destroy(): void;
  getArea(): { x: number; y: number; w: number; h: number };
  isZoomed(axis: "x"): boolean;
  setSelection(row: number): void;
  toDomXCoord(x: number): number;
  toDomYCoord(y: number): number;
  updateOptions(options: object): void;
  xAxisRange(): [number, number];
}
