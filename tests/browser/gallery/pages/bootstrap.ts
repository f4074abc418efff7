import "bootstrap";
import css from "bootstrap/dist/css/bootstrap.min.css?raw";
import { add, STREET } from "./shop";

add(`<style>${css}</style>
<button data-bs-toggle=modal data-bs-target=.modal>Edit</button>
<div class=modal tabindex=-1><div class=modal-dialog><div class="modal-content p-3">
  ${STREET}<button data-bs-dismiss=modal>Done</button>
</div></div></div>`);
