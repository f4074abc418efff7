import Select from "react-select";
import { COUNTRIES, FREQUENCIES } from "./app";
import { render, useShared } from "./react";

const option = (label: string) => ({ label, value: label });

function Choice({ name, label, options, initial, ...props }) {
  const [chosen, setChosen] = useShared(name, initial);
  return (
    <>
      <label htmlFor={name}>{label}</label>
      <Select
        inputId={name}
        options={options.map(option)}
        value={props.isMulti ? chosen.map(option) : chosen && option(chosen)}
        onChange={(now) => setChosen(props.isMulti ? now.map(({ value }) => value) : (now?.value ?? null))}
        {...props}
      />
    </>
  );
}

render(
  <>
    <Choice name="country" label="Country" options={COUNTRIES} initial={null} menuPortalTarget={document.body} />
    <Choice name="frequency" label="Delivery frequency" options={FREQUENCIES} initial="Monthly" isSearchable={false} />
    <Choice name="fruit" label="Fruit" options={["Apples", "Pears", "Plums"]} initial={["Apples"]} isMulti />
  </>,
);
