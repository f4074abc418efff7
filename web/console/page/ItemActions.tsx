import { ArrowDown, ArrowUp, CornerDownLeft, Crosshair, MousePointerClick, TextCursorInput } from "lucide-react";
import { type ReactNode, useEffect, useId, useRef, useState } from "react";
import type { Entry } from "../../shared/outline";
import { ActButton } from "../sending/ActButton";
import type { JsonObject } from "../ui/json";
import { has, isOn, nameOf, shapeOf, whyNotFillable } from "./roles";
import { targetOf } from "./words";

const EXAMPLES = new Map([
  ["date", "2027-01-31"],
  ["time", "14:30"],
  ["datetime-local", "2027-01-31T14:30"],
  ["month", "2027-01"],
  ["week", "2027-W05"],
  ["color", "#2f5249"],
]);

interface ItemActionsProps {
  item: Entry;
  offered: Set<string>;
  /** Presses are ignored, since an action or a read is under way. */
  paused: boolean;
  onCall: (name: string, values: JsonObject) => void;
  onClose: () => void;
  /** How the last action on this item fared. */
  children?: ReactNode;
  /** Names the item, where the actions do not stand beside it. */
  heading?: string;
}

/** The actions that suit an item, of those that the page offers. */
export function ItemActions({ item, offered, paused, onCall, onClose, children, heading }: ItemActionsProps) {
  const box = useRef<HTMLFieldSetElement>(null);
  useEffect(() => {
    box.current?.querySelector<HTMLElement>("input, button")?.focus({ preventScroll: true });
    box.current?.scrollIntoView({ block: "nearest" });
  }, []);

  const shape = shapeOf(item);
  const usable = shape !== "group" && shape !== "words" && !has(item, "disabled");
  const obstacle = has(item, "disabled") ? "The page has disabled it." : shape === "field" && whyNotFillable(item);
  const fills = usable && !obstacle && offered.has("fill_field");
  const points = offered.has("scroll_to");
  const call = (name: string, values: JsonObject = {}) => onCall(name, { ...targetOf(item), ...values });
  const press = (name: string, values?: JsonObject) => ({ small: true, paused, onClick: () => call(name, values) });

  return (
    <fieldset
      ref={box}
      className="item-actions"
      aria-label={`Actions for ${nameOf(item)}`}
      onKeyDown={({ key, nativeEvent }) => key === "Escape" && !nativeEvent.isComposing && onClose()}
    >
      {heading && <bdi className="truncate">{heading}</bdi>}
      {obstacle && <p className="hint">{obstacle}</p>}
      {fills && shape === "field" && (
        <Typed
          label={item.role === "combobox" ? "Option or text" : "Text"}
          example={item.states.map((state) => EXAMPLES.get(state)).find(Boolean)}
          options={item.options}
          onSend={(value) => call("fill_field", { value })}
        >
          <ActButton type="submit" small look="primary" icon={TextCursorInput} paused={paused}>
            Fill
          </ActButton>
        </Typed>
      )}
      <div className="item-actions-row">
        {usable && offered.has("click") && (
          <ActButton look={shape === "field" ? undefined : "primary"} icon={MousePointerClick} {...press("click")}>
            Click
          </ActButton>
        )}
        {fills && shape === "toggle" && !(item.role.endsWith("radio") && isOn(item)) && (
          <ActButton {...press("fill_field", { value: String(!isOn(item)) })}>
            {isOn(item) ? "Turn off" : "Turn on"}
          </ActButton>
        )}
        {usable && shape === "field" && offered.has("press_key") && (
          <ActButton icon={CornerDownLeft} {...press("press_key", { key: "Enter" })}>
            Press Enter
          </ActButton>
        )}
        {points && has(item, "more-above") && (
          <ActButton icon={ArrowUp} {...press("scroll_to", { direction: "up" })}>
            Scroll up
          </ActButton>
        )}
        {points && has(item, "more-below") && (
          <ActButton icon={ArrowDown} {...press("scroll_to", { direction: "down" })}>
            Scroll down
          </ActButton>
        )}
        {points && (
          <Typed label="Note (optional)" longest={200} onSend={(note) => call("scroll_to", note ? { note } : {})}>
            <ActButton type="submit" small icon={Crosshair} paused={paused}>
              Point
            </ActButton>
          </Typed>
        )}
      </div>
      {!["click", "fill_field", "scroll_to"].some((name) => offered.has(name)) && (
        <p className="hint">This site lets you see its page, but not point, click or fill.</p>
      )}
      {children}
    </fieldset>
  );
}

interface TypedProps {
  label: string;
  example?: string;
  options?: string[];
  longest?: number;
  onSend: (text: string) => void;
  /** The submit button. */
  children: ReactNode;
}

function Typed({ label, example, options, longest, onSend, children }: TypedProps) {
  const [text, setText] = useState("");
  const list = useId();
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onSend(text);
      }}
    >
      <input
        className="input"
        aria-label={label}
        placeholder={example ?? label}
        autoComplete="off"
        dir="auto"
        maxLength={longest}
        list={options && list}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      {options && (
        <datalist id={list}>
          {[...new Set(options.slice(0, 20))].map((option) => (
            <option key={option} value={option} />
          ))}
        </datalist>
      )}
      {children}
    </form>
  );
}
