import "./attachments.css";
import { CircleAlert, FileText, LoaderCircle, X } from "lucide-react";
import type { Attachment } from "../api/types";
import { isUpload, type Upload } from "../sending/act";
import { Button } from "../ui/Button";

const urlOf = ({ id }: Attachment) => `/api/v1/attachments/${id}`;
const isImage = ({ media_type }: Attachment) => media_type.startsWith("image/");

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${Math.round(bytes / 1024)} KiB` : `${Number((bytes / 1024 ** 2).toFixed(1))} MiB`;
}

/** The files of a message in the thread. */
export function Attachments({ files }: { files: (Attachment | Upload)[] }) {
  if (files.length === 0) return null;
  return (
    <ul className="attachments" aria-label="Attachments">
      {files.map((file) => (
        <li key={file.id}>
          {isUpload(file) ? (
            <span className="attachment">
              <Summary file={file} />
            </span>
          ) : isImage(file) ? (
            <a className="attachment-image" href={urlOf(file)} target="_blank" rel="noreferrer">
              <img src={urlOf(file)} alt={file.name} loading="lazy" />
            </a>
          ) : (
            <a className="attachment" href={urlOf(file)} download>
              <Summary file={file} />
            </a>
          )}
        </li>
      ))}
    </ul>
  );
}

/** A file that waits in the composer. */
export function DraftAttachment({ file, onRemove }: { file: Attachment | Upload; onRemove: () => void }) {
  return (
    <li className="attachment">
      <Summary file={file} />
      <Button look="quiet" small icon={X} aria-label={`Remove ${file.name}`} onClick={onRemove} />
    </li>
  );
}

function Summary({ file }: { file: Attachment | Upload }) {
  if (isUpload(file)) {
    return (
      <>
        {file.problem ? <CircleAlert /> : <LoaderCircle className="spin" />}
        <bdi className="truncate">{file.name}</bdi>{" "}
        <span className="hint">{file.problem ? "Not attached" : "Uploading…"}</span>
      </>
    );
  }
  return (
    <>
      {isImage(file) ? <img src={urlOf(file)} alt="" /> : <FileText />}
      <bdi className="truncate">{file.name}</bdi> <span className="hint">{formatBytes(file.bytes)}</span>
    </>
  );
}
