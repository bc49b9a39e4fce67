export default pick;
function pick(items, index = 0) {
  return items[index];
}
