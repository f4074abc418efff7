// A form of controlled inputs. Its <output> shows React's state, which a change to the DOM alone does not reach.

import { useState } from "react";
import { createRoot } from "react-dom/client";

function Form() {
  const [state, setState] = useState({ email: "", note: "", country: "de", gift: false, speed: "slow" });
  const set = (changes: object) => setState({ ...state, ...changes });
  return (
    <form>
      <label>
        E-mail <input type="email" value={state.email} onChange={({ target }) => set({ email: target.value })} />
      </label>
      <textarea aria-label="Note" value={state.note} onChange={({ target }) => set({ note: target.value })} />
      <label>
        Country
        <select value={state.country} onChange={({ target }) => set({ country: target.value })}>
          <option value="de">Germany</option>
          <option value="jp">Japan</option>
        </select>
      </label>
      <input
        name="gift"
        type="checkbox"
        checked={state.gift}
        onChange={({ target }) => set({ gift: target.checked })}
      />
      {["slow", "fast"].map((speed) => (
        <label key={speed}>
          <input type="radio" name="speed" checked={state.speed === speed} onChange={() => set({ speed })} /> {speed}
        </label>
      ))}
      <output>{JSON.stringify(state)}</output>
    </form>
  );
}

createRoot(document.body.appendChild(document.createElement("div"))).render(<Form />);
