// The types of what the JavaScript example bots import from the standard library.

declare module "game" {
  interface Opaque<Name> {
    readonly lisp: Name;
  }
  export type World = Opaque<"world">;
  export type Ghost = Opaque<"ghost">;
  export type Position = Opaque<"position">;
  export type Move = Opaque<"move">;

  export const up: number, right: number, down: number, left: number;
  export const wall: number, empty: number, pill: number, powerPill: number, fruit: number;
  export const eatingTicks: number;

  export function makeBot<State>(state: State, step: (state: State, world: World) => Move): Opaque<"bot">;
  export function makeMove(state: unknown, direction: number): Move;

  export function worldMap(world: World): Iterable<Iterable<number>>;
  export function worldWidth(world: World): number;
  export function worldGhosts(world: World): Iterable<Ghost>;
  export function worldFruitTicks(world: World): number;
  export function lambdaManPosition(world: World): Position;
  export function lambdaManFrightTicks(world: World): number;

  export function isEdible(cell: number): boolean;
  export function isGhostDangerous(ghost: Ghost): boolean;
  export function isGhostEdible(ghost: Ghost): boolean;
  export function ghostPosition(ghost: Ghost): Position;

  export function positionX(position: Position): number;
  export function positionY(position: Position): number;
  export function manhattanDistance(one: Position, other: Position): number;
}
