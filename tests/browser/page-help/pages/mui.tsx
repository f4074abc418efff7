import Alert from "@mui/material/Alert";
import Autocomplete from "@mui/material/Autocomplete";
import Button from "@mui/material/Button";
import Checkbox from "@mui/material/Checkbox";
import Dialog from "@mui/material/Dialog";
import DialogActions from "@mui/material/DialogActions";
import DialogContent from "@mui/material/DialogContent";
import DialogTitle from "@mui/material/DialogTitle";
import FormControlLabel from "@mui/material/FormControlLabel";
import Menu from "@mui/material/Menu";
import MenuItem from "@mui/material/MenuItem";
import Slider from "@mui/material/Slider";
import Switch from "@mui/material/Switch";
import Tab from "@mui/material/Tab";
import Table from "@mui/material/Table";
import TableBody from "@mui/material/TableBody";
import TableCell from "@mui/material/TableCell";
import TableHead from "@mui/material/TableHead";
import TableRow from "@mui/material/TableRow";
import Tabs from "@mui/material/Tabs";
import TextField from "@mui/material/TextField";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import { DesktopDatePicker } from "@mui/x-date-pickers/DesktopDatePicker";
import { LocalizationProvider } from "@mui/x-date-pickers/LocalizationProvider";
import dayjs from "dayjs";
import { useState } from "react";
import { COUNTRIES, FREQUENCIES, ORDERS, set } from "./app";
import { render, useShared } from "./react";

function Choice({ name, label, options, initial }) {
  const [value, setValue] = useShared(name, initial);
  return (
    <TextField select margin="normal" label={label} value={value} onChange={({ target }) => setValue(target.value)}>
      {options.map((option) => (
        <MenuItem key={option} value={option}>
          {option}
        </MenuItem>
      ))}
    </TextField>
  );
}

function Address() {
  const [open, setOpen] = useShared("dialog", false);
  const [postcode, setPostcode] = useShared("postcode", "");
  const isWrong = !/^(\d{5})?$/.test(postcode);
  const save = (event) => {
    event.preventDefault();
    set("saved", { postcode });
    setOpen(false);
  };
  return (
    <>
      <Button onClick={() => setOpen(true)}>Edit address</Button>
      <Dialog open={open} onClose={() => setOpen(false)}>
        <form onSubmit={save}>
          <DialogTitle>Delivery address</DialogTitle>
          <DialogContent>
            <TextField
              label="Postcode"
              margin="normal"
              value={postcode}
              onChange={({ target }) => setPostcode(target.value)}
              error={isWrong}
              helperText={isWrong && "Enter five digits"}
            />
            <Choice name="region" label="Region" options={COUNTRIES} initial="Austria" />
          </DialogContent>
          <DialogActions>
            <Button onClick={() => setOpen(false)}>Cancel</Button>
            <Button type="submit">Save</Button>
          </DialogActions>
        </form>
      </Dialog>
    </>
  );
}

function Actions() {
  const [anchor, setAnchor] = useState(null);
  const choose = (action: string) => {
    set("action", action);
    setAnchor(null);
  };
  return (
    <>
      <Button aria-haspopup="menu" aria-expanded={Boolean(anchor)} onClick={(event) => setAnchor(event.currentTarget)}>
        Actions
      </Button>
      <Menu anchorEl={anchor} open={Boolean(anchor)} onClose={() => setAnchor(null)}>
        <MenuItem onClick={() => choose("Pause")}>Pause</MenuItem>
        <MenuItem onClick={() => choose("Skip next")}>Skip next</MenuItem>
      </Menu>
    </>
  );
}

const Orders = () => (
  <Table aria-label="Orders" size="small">
    <TableHead>
      <TableRow>
        {["Order", "Date", "Status", ""].map((heading) => (
          <TableCell key={heading}>{heading}</TableCell>
        ))}
      </TableRow>
    </TableHead>
    <TableBody>
      {ORDERS.map(({ id, date, status }) => (
        <TableRow key={id}>
          <TableCell>{id}</TableCell>
          <TableCell>{date}</TableCell>
          <TableCell>{status}</TableCell>
          <TableCell>
            <Button onClick={() => set("invoice", id)}>Invoice</Button>
          </TableCell>
        </TableRow>
      ))}
    </TableBody>
  </Table>
);

function Account() {
  const [tab, setTab] = useShared("tab", "Orders");
  const [country, setCountry] = useShared("country", null);
  const [newsletter, setNewsletter] = useShared("newsletter", false);
  const [gift, setGift] = useShared("gift", false);
  const [boxes, setBoxes] = useShared("boxes", 2);
  return (
    <LocalizationProvider dateAdapter={AdapterDayjs}>
      <Alert severity="error">Your last payment failed.</Alert>
      <Tabs value={tab} onChange={(_, value) => setTab(value)}>
        <Tab value="Orders" label="Orders" />
        <Tab value="Billing" label="Billing" />
      </Tabs>
      {tab === "Orders" ? <Orders /> : <p>You pay by invoice.</p>}
      <Choice name="frequency" label="Delivery frequency" options={FREQUENCIES} initial="Monthly" />
      <Autocomplete
        options={COUNTRIES}
        value={country}
        onChange={(_, value) => setCountry(value)}
        renderInput={(props) => <TextField {...props} label="Country" margin="normal" />}
      />
      <DesktopDatePicker
        label="Next delivery"
        defaultValue={dayjs("2027-03-10")}
        onChange={(date) => set("date", date?.format("YYYY-MM-DD"))}
      />
      <FormControlLabel
        label="Newsletter"
        control={<Switch checked={newsletter} onChange={(_, on) => setNewsletter(on)} />}
      />
      <FormControlLabel label="Gift wrap" control={<Checkbox checked={gift} onChange={(_, on) => setGift(on)} />} />
      <Slider
        aria-label="Boxes"
        min={1}
        max={5}
        value={boxes}
        onChange={(_, value) => setBoxes(value)}
        sx={{ width: 120 }}
      />
      <Address />
      <Actions />
    </LocalizationProvider>
  );
}

render(<Account />);
