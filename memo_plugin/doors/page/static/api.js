// Talks to the server. The token moves from the address into this origin's storage, so that no
// bookmark or copied link holds it.

const given = new URLSearchParams(location.search).get("token");
if (given) {
  localStorage.setItem("token", given);
  history.replaceState(history.state, "", `/${location.hash}`);
}

export async function api(action, asked = {}) {
  let response;
  try {
    response = await fetch(`/api/${action}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${localStorage.getItem("token")}` },
      body: JSON.stringify(asked),
    });
  } catch {
    throw new Error("Memo is not running. Start `memo ui` and open the address that it prints.");
  }
  if (response.status === 403) throw new Error(await response.text());
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}
