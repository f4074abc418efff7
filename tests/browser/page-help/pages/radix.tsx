import { Accordion, Checkbox, Dialog, DropdownMenu, RadioGroup, Select, Switch, Tabs } from "radix-ui";
import { addStyle, COUNTRIES, FREQUENCIES, set } from "./app";
import { render, useShared } from "./react";

addStyle(`
  .overlay { position: fixed; inset: 0; background: #0006 }
  .dialog { position: fixed; top: 20%; left: 10%; width: 70%; padding: 16px; background: white }
  .popup { max-height: 200px; padding: 4px; border: 1px solid; background: white }
  [data-highlighted] { background: #cde }
  [role=switch], [role=checkbox], [role=radio] { width: 28px; height: 20px }
  [data-state=checked] { background: #8ac }`);

function Choice({ name, label, options, initial }) {
  const [value, setValue] = useShared(name, initial);
  return (
    <Select.Root name={name} value={value} onValueChange={setValue}>
      <Select.Trigger aria-label={label}>
        <Select.Value />
      </Select.Trigger>
      <Select.Portal>
        <Select.Content className="popup" position="popper">
          <Select.Viewport>
            {options.map((option) => (
              <Select.Item key={option} value={option}>
                <Select.ItemText>{option}</Select.ItemText>
              </Select.Item>
            ))}
          </Select.Viewport>
        </Select.Content>
      </Select.Portal>
    </Select.Root>
  );
}

function Address() {
  const [open, setOpen] = useShared("dialog", false);
  const save = (event) => {
    event.preventDefault();
    set("saved", Object.fromEntries(new FormData(event.currentTarget)));
    setOpen(false);
  };
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger>Edit address</Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay className="overlay" />
        <Dialog.Content className="dialog">
          <Dialog.Title>Delivery address</Dialog.Title>
          <Dialog.Description>It applies from the next order.</Dialog.Description>
          <form onSubmit={save}>
            <label>
              Street <input name="street" />
            </label>
            <Choice name="country" label="Country" options={COUNTRIES} initial="Austria" />
            <button type="submit">Save</button>
            <Dialog.Close>Cancel</Dialog.Close>
          </form>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function Account() {
  const [tab, setTab] = useShared("tab", "Delivery");
  const [newsletter, setNewsletter] = useShared("newsletter", false);
  const [gift, setGift] = useShared<boolean | "indeterminate">("gift", false);
  const [speed, setSpeed] = useShared("speed", "Standard");
  return (
    <>
      <Tabs.Root value={tab} onValueChange={setTab}>
        <Tabs.List aria-label="Account">
          <Tabs.Trigger value="Delivery">Delivery</Tabs.Trigger>
          <Tabs.Trigger value="Billing">Billing</Tabs.Trigger>
        </Tabs.List>
        <Tabs.Content value="Delivery">We deliver on Fridays.</Tabs.Content>
        <Tabs.Content value="Billing">You pay by invoice.</Tabs.Content>
      </Tabs.Root>
      <Choice name="frequency" label="Delivery frequency" options={FREQUENCIES} initial="Monthly" />
      <Address />
      <DropdownMenu.Root>
        <DropdownMenu.Trigger>Actions</DropdownMenu.Trigger>
        <DropdownMenu.Portal>
          <DropdownMenu.Content className="popup">
            {["Pause", "Skip next", "Close account"].map((action) => (
              <DropdownMenu.Item
                key={action}
                disabled={action === "Close account"}
                onSelect={() => set("action", action)}
              >
                {action}
              </DropdownMenu.Item>
            ))}
          </DropdownMenu.Content>
        </DropdownMenu.Portal>
      </DropdownMenu.Root>
      <p>
        <label htmlFor="newsletter">Newsletter</label>
        <Switch.Root id="newsletter" checked={newsletter} onCheckedChange={setNewsletter} />
        <Checkbox.Root id="gift" checked={gift} onCheckedChange={setGift} />
        <label htmlFor="gift">Gift wrap</label>
      </p>
      <RadioGroup.Root aria-label="Speed" value={speed} onValueChange={setSpeed}>
        {["Standard", "Express"].map((option) => (
          <div key={option}>
            <RadioGroup.Item id={option} value={option} />
            <label htmlFor={option}>{option}</label>
          </div>
        ))}
      </RadioGroup.Root>
      <Accordion.Root type="single" collapsible>
        <Accordion.Item value="returns">
          <Accordion.Header>
            <Accordion.Trigger>Returns</Accordion.Trigger>
          </Accordion.Header>
          <Accordion.Content>Within 30 days.</Accordion.Content>
        </Accordion.Item>
      </Accordion.Root>
    </>
  );
}

render(<Account />);
