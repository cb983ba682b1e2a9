/** As much of dygraphs as the report uses. */
declare class Dygraph {
  constructor(element: HTMLElement, rows: (number | null)[][], options: object);
  destroy(): void;
  isZoomed(): boolean;
  resetZoom(): void;
  setSelection(row: number): void;
  toDomXCoord(x: number): number;
  toDomYCoord(y: number): number;
  xAxisRange(): [number, number];
}
