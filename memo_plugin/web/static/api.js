// Talks to the server. The token moves from the address into this origin's storage, so that no
// bookmark or copied link holds it.

let offered = new URLSearchParams(location.search).get("token");

async function post(action, asked, token) {
  try {
    return await fetch(`/api/${action}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${token}` },
      body: JSON.stringify(asked),
    });
  } catch {
    throw new Error("Memo is not running. Start `memo ui` and open the address that it prints.");
  }
}

export async function api(action, asked = {}) {
  const response = await post(action, asked, offered ?? localStorage.getItem("token"));
  if (offered !== null) {
    // The address of an earlier start must not displace the token that works.
    const works = response.status !== 403;
    if (works) localStorage.setItem("token", offered);
    offered = null;
    history.replaceState(history.state, "", `/${location.hash}`);
    if (!works) return api(action, asked);
  }
  if (response.status === 403) throw new Error(await response.text());
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}
