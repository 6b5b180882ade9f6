// Talking to the server.

export const user = { rater: "", blind: true };

async function answer(request) {
  let response;
  try {
    response = await request;
  } catch {
    throw new Error("The app’s server cannot be reached. Start it again with “ethotrace open”.");
  }
  const body = await response.json().catch(() => ({}));
  if (response.ok) return body;
  const message = body.error ?? body.detail ?? "Something went wrong. The terminal says what.";
  throw Object.assign(new Error(message), { refused: response.status === 400 });
}

export function get(path, query = {}) {
  const pairs = Object.entries({ ...user, ...query }).flatMap(([name, value]) =>
    [value].flat().map((one) => [name, one]),
  );
  return answer(fetch(`api/${path}?${new URLSearchParams(pairs)}`));
}

export function post(path, body) {
  const headers = { "content-type": "application/json" };
  return answer(fetch(`api/${path}`, { method: "POST", headers, body: JSON.stringify(body) }));
}

// A function like `load` that keeps its latest answers, so that what comes next can be asked for early.
export function remembering(load, size) {
  const kept = new Map();
  return (item) => {
    if (!kept.has(item)) {
      kept.set(item, load(item));
      kept.get(item).catch(() => kept.delete(item));
      if (kept.size > size) kept.delete(kept.keys().next().value);
    }
    return kept.get(item);
  };
}
