let level = 1;
level++;
export default level;
export { level };
level++;
export function raise() {
  level = 5;
}
