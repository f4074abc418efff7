import { parseDate } from "@internationalized/date";
import * as Aria from "react-aria-components";
import { addStyle, COUNTRIES, FREQUENCIES, ORDERS, set } from "./app";
import { render, useShared } from "./react";

addStyle(`
  .react-aria-ModalOverlay { position: fixed; inset: 0; display: grid; place-items: center; background: #0006 }
  .react-aria-Modal, .react-aria-Popover { padding: 8px; border: 1px solid; background: white }
  .react-aria-ListBox { max-height: 160px; overflow: auto }
  .react-aria-TabList, .react-aria-DateInput, .react-aria-Group { display: flex; gap: 8px }
  .react-aria-Switch, .react-aria-Checkbox { display: block; position: relative }
  [data-focused], [data-selected] { background: #cde }`);

const Options = ({ options }) => (
  <Aria.Popover>
    <Aria.ListBox>
      {options.map((option) => (
        <Aria.ListBoxItem key={option} id={option}>
          {option}
        </Aria.ListBoxItem>
      ))}
    </Aria.ListBox>
  </Aria.Popover>
);

const NextDelivery = () => (
  <Aria.DatePicker defaultValue={parseDate("2027-03-10")} onChange={(date) => set("date", date?.toString())}>
    <Aria.Label>Next delivery</Aria.Label>
    <Aria.Group>
      <Aria.DateInput>{(segment) => <Aria.DateSegment segment={segment} />}</Aria.DateInput>
      <Aria.Button>▼</Aria.Button>
    </Aria.Group>
    <Aria.Popover>
      <Aria.Dialog>
        <Aria.Calendar>
          <Aria.Button slot="previous">◀</Aria.Button>
          <Aria.Heading />
          <Aria.Button slot="next">▶</Aria.Button>
          <Aria.CalendarGrid>{(date) => <Aria.CalendarCell date={date} />}</Aria.CalendarGrid>
        </Aria.Calendar>
      </Aria.Dialog>
    </Aria.Popover>
  </Aria.DatePicker>
);

function Address() {
  const [open, setOpen] = useShared("dialog", false);
  const save = (event) => {
    event.preventDefault();
    set("saved", Object.fromEntries(new FormData(event.currentTarget)));
    setOpen(false);
  };
  return (
    <Aria.DialogTrigger isOpen={open} onOpenChange={setOpen}>
      <Aria.Button>Edit address</Aria.Button>
      <Aria.ModalOverlay isDismissable>
        <Aria.Modal>
          <Aria.Dialog>
            <Aria.Heading slot="title">Delivery address</Aria.Heading>
            <Aria.Form onSubmit={save}>
              <Aria.TextField name="street" isRequired>
                <Aria.Label>Street</Aria.Label>
                <Aria.Input />
                <Aria.FieldError />
              </Aria.TextField>
              <Aria.Button type="submit">Save</Aria.Button>
            </Aria.Form>
          </Aria.Dialog>
        </Aria.Modal>
      </Aria.ModalOverlay>
    </Aria.DialogTrigger>
  );
}

const Orders = () => (
  <Aria.Table aria-label="Orders" selectionMode="single" onSelectionChange={(keys) => set("order", [...keys][0])}>
    <Aria.TableHeader>
      <Aria.Column isRowHeader>Order</Aria.Column>
      <Aria.Column>Status</Aria.Column>
    </Aria.TableHeader>
    <Aria.TableBody>
      {ORDERS.map(({ id, status }) => (
        <Aria.Row key={id} id={id}>
          <Aria.Cell>{id}</Aria.Cell>
          <Aria.Cell>{status}</Aria.Cell>
        </Aria.Row>
      ))}
    </Aria.TableBody>
  </Aria.Table>
);

function Account() {
  const [tab, setTab] = useShared<Aria.Key>("tab", "Orders");
  const [frequency, setFrequency] = useShared<Aria.Key>("frequency", "Monthly");
  const [country, setCountry] = useShared<Aria.Key>("country", null);
  const [newsletter, setNewsletter] = useShared("newsletter", false);
  const [gift, setGift] = useShared("gift", false);
  return (
    <>
      <Aria.Tabs selectedKey={tab} onSelectionChange={setTab}>
        <Aria.TabList aria-label="Account">
          <Aria.Tab id="Orders">Orders</Aria.Tab>
          <Aria.Tab id="Billing">Billing</Aria.Tab>
        </Aria.TabList>
        <Aria.TabPanel id="Orders">
          <Orders />
        </Aria.TabPanel>
        <Aria.TabPanel id="Billing">You pay by invoice.</Aria.TabPanel>
      </Aria.Tabs>
      <Aria.Select value={frequency} onChange={setFrequency}>
        <Aria.Label>Delivery frequency</Aria.Label>
        <Aria.Button>
          <Aria.SelectValue />
        </Aria.Button>
        <Options options={FREQUENCIES} />
      </Aria.Select>
      <Aria.ComboBox value={country} onChange={setCountry}>
        <Aria.Label>Country</Aria.Label>
        <Aria.Input />
        <Aria.Button>▼</Aria.Button>
        <Options options={COUNTRIES} />
      </Aria.ComboBox>
      <NextDelivery />
      <Aria.Switch isSelected={newsletter} onChange={setNewsletter}>
        Newsletter
      </Aria.Switch>
      <Aria.Checkbox isSelected={gift} onChange={setGift}>
        Gift wrap
      </Aria.Checkbox>
      <Address />
      <Aria.MenuTrigger>
        <Aria.Button>Actions</Aria.Button>
        <Aria.Popover>
          <Aria.Menu onAction={(action) => set("action", action)}>
            <Aria.MenuItem id="Pause">Pause</Aria.MenuItem>
            <Aria.MenuItem id="Skip next">Skip next</Aria.MenuItem>
          </Aria.Menu>
        </Aria.Popover>
      </Aria.MenuTrigger>
    </>
  );
}

render(<Account />);
